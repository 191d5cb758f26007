package calls

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"callvault/internal/access/auth"
	"callvault/internal/insight/report"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/secret"
	"callvault/internal/practice"
	"callvault/internal/server"
)

// An address ends up in browser history and proxy logs, so a searched number or name
// travels in it only as `search`: encrypted, with a key made from the viewer's
// session. Paging, Back, unlocking and export are then plain links, nothing is stored, and
// the link says nothing to anyone else, or to anyone at all after sign-out.

// searchLength is the most characters of a search, and what shorter ones are padded to.
// It leaves room for the name and label that may be pasted with a number.
const searchLength = 120

var errSearchEnded = refusal.Gone("A search for a number works only for the person who made it, until they sign out. Type the number again.").
	Titled("That search has ended")

func (h *Handlers) searchKey(r *http.Request) (secret.Key, error) {
	credential, isToken := server.BearerToken(r)
	if !isToken {
		own, err := h.Sessions.LastingSecret(r)
		if err != nil {
			return secret.Key{}, err
		}
		credential = string(own)
	}
	sum := sha256.Sum256([]byte("search\x00" + credential))
	return secret.Keyring{Given: base64.StdEncoding.EncodeToString(sum[:])}.Key()
}

func (h *Handlers) sealSearch(r *http.Request, typed string) (string, error) {
	key, err := h.searchKey(r)
	if err != nil {
		return "", err
	}
	return base64.RawURLEncoding.EncodeToString(key.Seal(fmt.Appendf(nil, "%-*.*s", searchLength, searchLength, typed), "")), nil
}

// openSearch returns a copy of the parameters in which `search` has given `number` its value.
func (h *Handlers) openSearch(r *http.Request, p server.Params) (server.Params, error) {
	p = server.Params{Values: maps.Clone(p.Values)}
	if p.Get("search") == "" {
		return p, nil
	}
	typed, err := h.unseal(r, p.Get("search"))
	if err == nil {
		p.Set("number", typed)
	}
	return p, err
}

// unseal returns what sealSearch was given.
func (h *Handlers) unseal(r *http.Request, text string) (string, error) {
	key, err := h.searchKey(r)
	if err != nil {
		return "", err
	}
	sealed, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil {
		return "", errSearchEnded
	}
	typed, err := key.Open(sealed, "")
	if err != nil {
		return "", errSearchEnded
	}
	return strings.TrimSpace(string(typed)), nil
}

// exportFilter returns the calls that a request with the history page's
// parameters asks for, cut down to what the viewer may see. Dates left out set no bound.
func (h *Handlers) exportFilter(r *http.Request, v auth.Viewer, directory *practice.Directory) (report.Filter, error) {
	params, err := server.ReadQueryOrForm(r)
	if err != nil {
		return report.Filter{}, err
	}
	if params, err = h.openSearch(r, params); err != nil {
		return report.Filter{}, err
	}
	name, err := h.takeName(r.Context(), params, v)
	if err != nil {
		return report.Filter{}, err
	}
	filter, err := readFilter(params, directory, v)
	filter.Parties = name.numbers
	return filter, err
}

// The same words whether there is no such call or it is another site's.
var errNoCallWithID = refusal.NotFound("None of the calls that you may see has that id. Check that all of it was copied, or go back and search by the phone number.").
	Titled("No call has that id")

// orByID opens the call whose id is in the history's form, whatever its other filters say, and leaves any other search to next.
func (h *Handlers) orByID(next server.Handler) server.Handler {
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
		switch page, err := h.pageOfID(r, v, typed); {
		case err != nil:
			return err
		case page != "":
			return server.Redirect(w, r, page)
		case asked:
			return errNoCallWithID
		default:
			return next(w, r, v)
		}
	}
}

// pageOfID returns "" if the id names nothing that the viewer may see.
func (h *Handlers) pageOfID(r *http.Request, v auth.Viewer, typed string) (string, error) {
	found, err := h.Finder.Find(r.Context(), typed)
	if err != nil || found.Empty() {
		return "", err
	}
	ids, err := h.Finder.Calls(r.Context(), found)
	if err != nil {
		return "", err
	}
	for _, id := range ids {
		if _, _, err := h.allowedCall(r.Context(), v, id); !errors.Is(err, report.ErrNoCall) && !errors.Is(err, server.ErrSiteForbidden) {
			return "/calls/" + id.String(), err
		}
	}
	if v.Role.AtLeast(auth.Admin) { // An event that made no call is still in the vault.
		return server.WithQuery("/vault", url.Values{"call": {found.String()}}), nil
	}
	return "", nil
}
