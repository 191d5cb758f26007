package source

import (
	"errors"
	"slices"

	"callvault/internal/platform/refusal"
	"callvault/internal/vault"
)

// secretsMax bounds the signatures that one forged delivery makes us compute.
const secretsMax = 20

// KeyMissing reports whether the source has secrets that the present key does not open.
func (s Source) KeyMissing() bool { return s.Locked != nil && !errors.Is(s.Locked, errForgotten) }

// AddSecret accepts a new secret beside those held, so that no delivery is refused while the provider changes over.
func (c *Credentials) AddSecret(secret string) error {
	switch {
	case slices.Contains(c.Secrets, secret):
		return refusal.Invalid("the source has that secret already")
	case len(c.Secrets) >= secretsMax:
		return refusal.Invalid("the source has %d secrets, which is the most; retire one first", secretsMax)
	}
	c.Secrets = append(slices.Clone(c.Secrets), secret)
	return nil
}

// RetireSecret forgets the secret at that position. An API that was read with
// the same one, as Twilio's can be, goes over to the newest that is left.
func (c *Credentials) RetireSecret(i int) error {
	if i < 0 || i >= len(c.Secrets) {
		return refusal.Invalid("the source has no such secret")
	}
	retired := c.Secrets[i]
	c.Secrets = slices.Delete(slices.Clone(c.Secrets), i, i+1)
	if c.API.Secret == retired && len(c.Secrets) > 0 {
		c.API.Secret = c.Secrets[len(c.Secrets)-1]
	}
	return nil
}

// SignerOf returns the position of the newest secret that verifies a stored webhook: while
// they change over, some senders sign with the old one too. It is -1 if none does, as for
// a provider that sends its secret, which is never stored.
func (s Source) SignerOf(e vault.Event) int {
	for i, secret := range slices.Backward(s.Credentials.Secrets) {
		if _, err := s.Provider.Admit(e.Delivery, []string{secret}, e.ReceivedAt); err == nil {
			return i
		}
	}
	return -1
}
