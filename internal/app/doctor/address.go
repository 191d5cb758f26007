package doctor

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"callvault/internal/server"
	"callvault/internal/vault"
)

// The certificate has a check of its own, and these requests carry no secret.
// Like a provider, the client uses no proxy of ours and follows no redirect.
var client = &http.Client{
	Timeout:       5 * time.Second,
	Transport:     &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

type answer struct {
	status       int
	body         string
	installation []string // nil unless Callvault answered
}

func ask(ctx context.Context, address string) (answer, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return answer{}, err
	}
	res, err := client.Do(req)
	if err != nil {
		return answer{}, errors.Unwrap(err)
	}
	defer func() { _ = res.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(res.Body, 1<<10))
	return answer{res.StatusCode, strings.TrimSpace(string(body)), res.Header.Values(server.InstallationHeader)}, err
}

// checkAddress goes the way that a webhook does. ours is empty when the database cannot be read.
func checkAddress(ctx context.Context, public *url.URL, ours string, db *database) Finding {
	const check = "public_url"
	if db.absent {
		return found(check, Skipped, "There is no installation for it to reach.")
	}
	address := public.String()
	health, err := ask(ctx, address+"/healthz")
	var hooks answer
	if err == nil {
		hooks, err = ask(ctx, address+"/hooks/")
	}
	hooksPass := hooks.status == http.StatusNotFound && hooks.body == vault.ErrNoSource.Error()
	isCallvault := health.installation != nil

	switch {
	case err != nil && ours != "" && !db.standing.EverServed:
		return found(check, Skipped, `Callvault has not been started yet. Run this again once "callvault serve" runs.`)
	case err != nil && db.standing.Serving:
		return found(check, Failed, fmt.Sprintf("Callvault is running, but %s does not answer from here (%v). Check CALLVAULT_PUBLIC_URL, its DNS name, the firewall and any proxy.", address, err))
	case err != nil:
		return found(check, Failed, fmt.Sprintf(`%s does not answer (%v), so webhooks are not being taken. Start the service, or run "callvault serve".`, address, err))
	case !isCallvault && hooksPass:
		return found(check, Skipped, address, "passes /hooks/ on to a Callvault. To tell whether it is this one, have the proxy pass /healthz too.")
	case !isCallvault:
		return found(check, Failed, fmt.Sprintf("%s answers %d, but not from Callvault. Check that the server runs, and that CALLVAULT_PUBLIC_URL and any proxy lead straight to it, with no redirect.", address, health.status))
	case ours == "":
		return found(check, Skipped, address, "reaches a Callvault. To tell whether it is this one needs the database.")
	case health.installation[0] == server.InstallationUnknown:
		return found(check, Failed, address, "reaches a Callvault that cannot read its database, although this command can. Compare the server's DATABASE_URL with this one, and read its log.")
	case health.installation[0] != ours:
		return found(check, Failed, address, "reaches another installation of Callvault, with another database. Point the DNS name or the proxy at this server, or correct CALLVAULT_PUBLIC_URL.")
	case !hooksPass:
		return found(check, Failed, fmt.Sprintf("%s reaches this installation, but /hooks/ there is answered %d by something else. Have the proxy pass /hooks/ on unchanged, with no sign-in.", address, hooks.status))
	default:
		return found(check, OK, address, "reaches this installation from this machine.")
	}
}
