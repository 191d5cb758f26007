package mail

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"callvault/internal/outbound/remote"
)

// NewSecretCure is how a client secret is replaced.
const NewSecretCure = "in the Entra admin center open App registrations, the app, Certificates & secrets, and add a client secret; " +
	"then enter its Value and its date under Settings, Alerts"

const (
	unreachableCure = "Microsoft 365 could not be reached; check that DNS, the firewall and any proxy let this machine use " +
		"login.microsoftonline.com and graph.microsoft.com on port 443"
	throttledCure   = "Microsoft 365 has asked for a pause, which Callvault obeys; if this lasts, give Callvault a mailbox that nothing else sends from"
	unavailableCure = "Microsoft 365 has a fault of its own; if this lasts, look at Service health in its admin center"
	noTenantCure    = "Microsoft knows no such organisation; copy the Directory (tenant) ID from the app's Overview page"
)

var signInCode = regexp.MustCompile(`AADSTS\d+`)

var signInCures = map[string]string{
	"AADSTS7000222": "the client secret has expired; " + NewSecretCure,
	"AADSTS7000215": "the client secret is wrong, or was deleted; enter the secret's Value, not its ID, and allow a new one a few minutes",
	"AADSTS700016":  "the organisation has no such app; copy the Application (client) ID and the Directory (tenant) ID from the app's Overview page",
	"AADSTS7000112": "the app is disabled; in the Entra admin center open Enterprise apps, the app, Properties, and enable it",
	"AADSTS53003":   "a Conditional Access policy blocks the app; ask the Entra administrator to allow it from this machine's address",
	"AADSTS90002":   noTenantCure,
	"AADSTS900023":  noTenantCure,
}

func signInFailure(err error, app MicrosoftApp, now time.Time) *SendError {
	refused, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered {
		return failure(unreachableCure, err.Error(), app.Secret)
	}
	cure := cmp.Or(signInCures[signInCode.FindString(refused.ErrorDescription)], statusCure(refused.Response.StatusCode, refused.ErrorCode != ""),
		"Microsoft refused the app's sign-in; check its IDs and its secret")
	said, _, _ := strings.Cut(refused.ErrorDescription, "Trace ID")
	failed := failure(cure, cmp.Or(said, refused.Response.Status), app.Secret)
	failed.Wait = remote.RetryAfter(refused.Response, now)
	return failed
}

// statusCure is empty unless the status says all there is to say. An answer that is not in Microsoft's form is likely a proxy's.
func statusCure(status int, microsofts bool) string {
	switch {
	case status == http.StatusTooManyRequests:
		return throttledCure
	case status >= http.StatusInternalServerError:
		return unavailableCure
	case !microsofts:
		return unreachableCure
	}
	return ""
}

func graphFailure(answer *http.Response, token string, now time.Time) *SendError {
	var body struct {
		Error struct{ Code, Message string }
	}
	_ = json.NewDecoder(io.LimitReader(answer.Body, 64<<10)).Decode(&body) // Without one, the status must do.
	status, code, final := answer.StatusCode, body.Error.Code, false
	cure := statusCure(status, code != "" || status == http.StatusUnauthorized)
	switch {
	case cure != "":
	case code == "ErrorMimeContentInvalidBase64String":
		cure = "the message reached Microsoft 365 damaged; have any proxy on the way leave requests to graph.microsoft.com as they are"
	case status == http.StatusUnauthorized:
		cure = "Microsoft 365 did not accept the app's token; check that the mailbox is in the app's own organisation, and that the app has its role"
	case status == http.StatusForbidden:
		cure = "the app may not send from this mailbox; give it the role Application Mail.Send for the mailbox, as the set-up page shows, and allow that two hours"
	case status == http.StatusNotFound:
		cure = "Microsoft 365 has no such mailbox; enter the main address of a shared mailbox, or of a licensed one, in Exchange Online"
	default:
		cure, final = "Microsoft 365 refused the message; check the recipient's address", status == http.StatusBadRequest
	}
	failed := failure(cure, answer.Status+" "+code+" "+body.Error.Message, token)
	failed.Wait, failed.Final, failed.OfMessage = remote.RetryAfter(answer, now), final, final
	failed.Unanswered = status == http.StatusGatewayTimeout
	return failed
}
