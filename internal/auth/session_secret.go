package auth

import "net/http"

// Secret returns what r's browser knows and nobody else does, the database
// included, for as long as it stays signed in. It is empty without a session.
func (s *Sessions) Secret(r *http.Request) string {
	cookie, err := r.Cookie(s.manager.Cookie.Name)
	if err != nil {
		return ""
	}
	return cookie.Value
}
