package standard

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
)

// maxSignatures is far more than a rotation needs. Each Ed25519 check hashes the
// whole body, and a stranger chooses how many there are.
const maxSignatures = 8

// key is a shared secret or a public key.
type key struct {
	shared []byte
	public ed25519.PublicKey
}

func readKey(secret string) (key, error) {
	if strings.HasPrefix(secret, "whsk_") {
		return key{}, errors.New("the secret is the sender's private key; give its public key, which begins whpk_")
	}
	if text, ok := strings.CutPrefix(secret, "whpk_"); ok {
		return readPublicKey(decode(text))
	}
	shared := decode(strings.TrimPrefix(secret, "whsec_"))
	if len(shared) == 0 {
		return key{}, errors.New("the secret is not base64; give the signing secret, which begins whsec_, or the public key, which begins whpk_")
	}
	return key{shared: shared}, nil
}

// The specification does not say whether a public key is bare or wrapped in DER.
func readPublicKey(raw []byte) (key, error) {
	if len(raw) == ed25519.PublicKeySize {
		return key{public: raw}, nil
	}
	parsed, _ := x509.ParsePKIXPublicKey(raw)
	if public, ok := parsed.(ed25519.PublicKey); ok {
		return key{public: public}, nil
	}
	return key{}, errors.New("what follows whpk_ is not an Ed25519 public key in base64; copy it again from the sender")
}

// decode reads base64, padded or not, and returns nil for anything else.
func decode(text string) []byte {
	raw, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	if err != nil {
		return nil
	}
	return raw
}

// signed reports whether any of the signatures, listed by version, is this key's.
func (k key) signed(message []byte, signatures map[string][][]byte) bool {
	if k.public != nil {
		return slices.ContainsFunc(signatures["v1a"], func(got []byte) bool { return ed25519.Verify(k.public, message, got) })
	}
	want := k.mac(message)
	return slices.ContainsFunc(signatures["v1"], func(got []byte) bool { return hmac.Equal(got, want) })
}

func (k key) mac(message []byte) []byte {
	mac := hmac.New(sha256.New, k.shared)
	mac.Write(message)
	return mac.Sum(nil)
}

func signedByAny(secrets []string, message []byte, header string) bool {
	signatures := map[string][][]byte{}
	for entry := range strings.FieldsSeq(header) {
		if version, text, _ := strings.Cut(entry, ","); len(signatures[version]) < maxSignatures {
			signatures[version] = append(signatures[version], decode(text))
		}
	}
	return slices.ContainsFunc(secrets, func(secret string) bool {
		k, err := readKey(secret)
		return err == nil && k.signed(message, signatures)
	})
}
