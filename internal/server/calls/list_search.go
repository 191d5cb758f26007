package calls

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/insight/report"
	"callvault/internal/platform/refusal"
	"callvault/internal/platform/secret"
	"callvault/internal/practice"
	"callvault/internal/server"
)

// An address ends up in browser history and proxy logs, so a searched number
// travels in it only as `search`: encrypted, with a key made from the viewer's
// session. Paging, Back, unlocking and export are then plain links, nothing is stored, and
// the link says nothing to anyone else, or to anyone at all after sign-out.

// searchLength is the most characters of a search, and what shorter ones are padded to.
// It leaves room for the name and label that may be pasted with a number.
const searchLength = 120

var errSearchEnded = refusal.Gone("A search for a number works only for the person who made it, until they sign out. Type the number again.").
	Titled("That search has ended")

func (s *Handlers) searchKey(r *http.Request) (secret.Key, error) {
	credential, isToken := server.BearerToken(r)
	if !isToken {
		own, err := s.Sessions.LastingSecret(r)
		if err != nil {
			return secret.Key{}, err
		}
		credential = string(own)
	}
	sum := sha256.Sum256([]byte("search\x00" + credential))
	return secret.Keyring{Given: base64.StdEncoding.EncodeToString(sum[:])}.Key()
}

func (s *Handlers) sealSearch(r *http.Request, typed string) (string, error) {
	key, err := s.searchKey(r)
	if err != nil {
		return "", err
	}
	return base64.RawURLEncoding.EncodeToString(key.Seal(fmt.Appendf(nil, "%-*.*s", searchLength, searchLength, typed), "")), nil
}

// openSearch returns a copy of the parameters in which `search` has given `number` its value.
func (s *Handlers) openSearch(r *http.Request, p server.Params) (server.Params, error) {
	p = server.Params{maps.Clone(p.Values)}
	if p.Get("search") == "" {
		return p, nil
	}
	key, err := s.searchKey(r)
	if err != nil {
		return p, err
	}
	sealed, err := base64.RawURLEncoding.DecodeString(p.Get("search"))
	if err != nil {
		return p, errSearchEnded
	}
	typed, err := key.Open(sealed, "")
	if err != nil {
		return p, errSearchEnded
	}
	p.Set("number", strings.TrimSpace(string(typed)))
	return p, nil
}

// historyFilter returns the calls that a request with the history page's
// parameters asks for, cut down to what the viewer may see. Dates left out set no bound.
func (s *Handlers) historyFilter(r *http.Request, v auth.Viewer, directory *practice.Directory) (report.Filter, error) {
	params, err := server.ReadQueryOrForm(r)
	if err != nil {
		return report.Filter{}, err
	}
	if params, err = s.openSearch(r, params); err != nil {
		return report.Filter{}, err
	}
	return callFilter(params, directory, v)
}
