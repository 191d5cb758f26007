// Package mail sends every e-mail of Callvault's, and says what to do when a mail server refuses one.
package mail

import (
	netmail "net/mail"
	"net/netip"
	"regexp"
	"slices"

	"callvault/internal/platform/refusal"
)

// Security is how the connection to the mail server is protected.
type Security string

// The first two refuse a server whose certificate does not verify.
const (
	StartTLS    Security = "starttls"
	ImplicitTLS Security = "tls"
	NoTLS       Security = "none"
)

// Server is the way that mail goes: an SMTP server and the sender's account there, or else Microsoft 365. The JSON names are a stored format.
type Server struct {
	Host     string   `json:"host"`
	Port     int      `json:"port"`
	Security Security `json:"security"`
	User     string   `json:"user"`
	Password string   `json:"password"`
	From     string   `json:"from"`

	Microsoft MicrosoftApp `json:"microsoft,omitzero"`
}

// IsSet reports whether mail has a way to go.
func (s Server) IsSet() bool { return s != Server{} }

// UsesMicrosoft reports whether it goes through Microsoft 365's Graph API.
func (s Server) UsesMicrosoft() bool { return s.Microsoft != MicrosoftApp{} }

// WithSecretsOf fills an empty password or secret from the saved settings, unless that would send it somewhere new.
func (s Server) WithSecretsOf(saved Server) Server {
	if s.Password == "" && s.Host == saved.Host && s.Port == saved.Port && s.User == saved.User {
		s.Password = saved.Password
	}
	if app := &s.Microsoft; app.Secret == "" && app.Tenant == saved.Microsoft.Tenant && app.Client == saved.Microsoft.Client {
		app.Secret = saved.Microsoft.Secret
	}
	return s
}

const maxField = 254

var hostName = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9._-]{0,251}[A-Za-z0-9])?$`)

// Check refuses settings that could not work.
func (s Server) Check() error {
	check := s.checkSMTP
	if s.UsesMicrosoft() {
		check = s.Microsoft.check
	}
	if err := check(); err != nil {
		return err
	}
	if s.From == "" {
		return refusal.Invalid("enter the address that the e-mail is from")
	}
	return CheckAddresses(s.From)
}

func (s Server) checkSMTP() error {
	_, notIP := netip.ParseAddr(s.Host)
	switch {
	case notIP != nil && !hostName.MatchString(s.Host):
		return refusal.Invalid("give the mail server's name alone, like smtp.example.org")
	case s.Port < 1 || s.Port > 65535:
		return refusal.Invalid("the port must be a number from 1 to 65535; most servers use 587")
	case !slices.Contains([]Security{StartTLS, ImplicitTLS, NoTLS}, s.Security):
		return refusal.Invalid("choose how the connection is encrypted")
	case len(s.User) > maxField || len(s.Password) > maxField:
		return refusal.Invalid("the user name and the password may each have up to %d characters", maxField)
	case s.User != "" && s.Security == NoTLS:
		return refusal.Invalid("a password is never sent unencrypted; choose STARTTLS or TLS, or leave the user name empty")
	case s.User != "" && s.Password == "":
		return refusal.Invalid("enter the password; a saved one is kept only while the server, port and user name stay the same")
	case s.User == "" && s.Password != "":
		return refusal.Invalid("enter the user name that goes with the password")
	}
	return nil
}

// CheckAddresses refuses anything but bare e-mail addresses.
func CheckAddresses(addresses ...string) error {
	for _, address := range addresses {
		if parsed, err := netmail.ParseAddress(address); err != nil || parsed.Address != address || len(address) > maxField {
			return refusal.Invalid("%.60q is not an e-mail address; write one like it@example.org", address)
		}
	}
	return nil
}
