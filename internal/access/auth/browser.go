package auth

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
	"time"

	"callvault/internal/access/accessdb"
)

const browserMarkLifetime = 90 * 24 * time.Hour

// markBrowser leaves proof that this browser knew the user's password. It opens
// nothing: it only earns a separate count of failed sign-ins. The password's
// hash signs it, so a new password voids it.
func (s *Sessions) markBrowser(w http.ResponseWriter, user accessdb.User) {
	mark := rand.Text()
	http.SetCookie(w, &http.Cookie{
		Name:     browserCookie(user),
		Value:    mark + "." + signMark(user, mark),
		Path:     "/login",
		MaxAge:   int(browserMarkLifetime.Seconds()),
		Secure:   s.manager.Cookie.Secure,
		HttpOnly: true,
		SameSite: http.SameSiteStrictMode,
	})
}

// browserMark returns the mark that the browser holds for this user, if it is genuine.
func browserMark(r *http.Request, user accessdb.User) (string, bool) {
	cookie, err := r.Cookie(browserCookie(user))
	// Anyone can sign with the decoy, and could then tell it from a real account.
	if err != nil || user.PasswordHash == decoyHash {
		return "", false
	}
	mark, signature, _ := strings.Cut(cookie.Value, ".")
	return mark, hmac.Equal([]byte(signature), []byte(signMark(user, mark)))
}

// browserCookie differs by user, because a front desk's computer is shared.
func browserCookie(user accessdb.User) string {
	sum := sha256.Sum256([]byte(user.Email))
	return "callvault_seen_" + hex.EncodeToString(sum[:4])
}

func signMark(user accessdb.User, mark string) string {
	mac := hmac.New(sha256.New, []byte(user.PasswordHash))
	mac.Write([]byte(mark))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}
