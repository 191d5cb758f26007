package asterisk

import (
	"net/http"
	"time"

	"callvault/internal/provider"
	"callvault/internal/provider/calllog"
	"callvault/internal/provider/standard"
	"callvault/internal/vault"
)

// A repeat is harmless, and a phone system's clock is often left to drift.
const tolerance = 24 * time.Hour

const (
	queueLogFile = "queue_log"
	masterFile   = "cdr-csv/Master.csv"
)

// Provider is Asterisk, and what is built on it, such as FreePBX. It implements provider.Relayed.
type Provider struct{}

// Info implements provider.System.
func (Provider) Info() provider.Info {
	return provider.Info{
		Name: "asterisk", Title: "Asterisk", SelfHosted: true, ReportsArrival: true, ReplyLimit: 15 * time.Second,
		Logs: []*calllog.Layout{masterCSV, queueLog},
		Secret: provider.Field{
			Flag: "secret", Secret: true, Label: "Signing secret",
			Hint: "Leave it empty, and Callvault makes one up. Your own must be whsec_ followed by base64.",
		},
		TellsStaff: "Those who are members of a queue are shown, once the relay has connected.",
		NewSecret:  standard.NewSecret,
		Guide:      guide,
		Simulated:  provider.Simulated{Mark: []byte(`"simulated":"callvault simulate"`)},
	}
}

// CheckSecret implements provider.Provider. A public key will not do, since the relay signs with the same secret.
func (p Provider) CheckSecret(secret string) error {
	_, err := p.Sign(nil, secret, time.Time{})
	return err
}

// Admit implements vault.Verifier.
func (Provider) Admit(d vault.Delivery, secrets []string, now time.Time) (vault.Admission, error) {
	admission, err := standard.Verify(d, secrets, now, tolerance)
	if err != nil {
		return vault.Admission{}, err
	}
	admission.Key, admission.Heartbeat = vault.HashKey(d.Body), vault.ParseHeartbeat(d.Body)
	return admission, nil
}

// Sign implements provider.Relayed.
func (Provider) Sign(body []byte, secret string, now time.Time) (http.Header, error) {
	return standard.Sign(body, secret, now)
}

// LogFiles implements provider.Relayed.
func (Provider) LogFiles() []string { return []string{queueLogFile, masterFile} }
