package calls

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"callvault/internal/access/auth"
	"callvault/internal/insight/report"
	"callvault/internal/platform/refusal"
	"callvault/internal/server"
)

// The same words whether there is no such call or it is another site's.
var errNoCallWithID = refusal.NotFound("None of the calls that you may see has that id. Check that all of it was copied, or go back and search by the phone number.").
	Titled("No call has that id")

// orByID opens the call whose id is in the history's form, whatever its other filters say, and leaves any other search to next.
func (s *Handlers) orByID(next server.Handler) server.Handler {
	return func(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
		params, err := server.ReadQueryOrForm(r)
		if err != nil {
			return err
		}
		typed := strings.TrimSpace(params.Get("id"))
		asked := typed != ""
		// People paste an id into the first box that they see. Digits alone there are a phone number.
		if !asked && strings.ContainsFunc(params.Get("number"), unicode.IsLetter) {
			typed = params.Get("number")
		}
		switch page, err := s.pageOfID(r, v, typed); {
		case err != nil:
			return err
		case page != "":
			http.Redirect(w, r, page, http.StatusSeeOther)
			return nil
		case asked:
			return errNoCallWithID
		default:
			return next(w, r, v)
		}
	}
}

// pageOfID returns "" if the id names nothing that the viewer may see.
func (s *Handlers) pageOfID(r *http.Request, v auth.Viewer, typed string) (string, error) {
	found, err := s.Finder.Find(r.Context(), typed)
	if err != nil || found.Empty() {
		return "", err
	}
	ids, err := s.Finder.Calls(r.Context(), found)
	if err != nil {
		return "", err
	}
	for _, id := range ids {
		if _, _, err := s.allowedCall(r.Context(), v, id); !errors.Is(err, report.ErrNoCall) && !errors.Is(err, server.ErrSiteForbidden) {
			return "/calls/" + id.String(), err
		}
	}
	if v.Role.AtLeast(auth.Admin) { // An event that made no call is still in the vault.
		return server.VaultPath("/vault", url.Values{"call": {found.String()}}), nil
	}
	return "", nil
}
