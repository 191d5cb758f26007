// Package secret encrypts stored secrets with a key kept outside the database.
package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"callvault/internal/platform/disk"
)

// ErrNoKey means that no key was given and the data folder has none.
var ErrNoKey = errors.New("the encryption key is missing")

// Keyring says where the key is: given outright, or in the data folder.
type Keyring struct {
	Given   string // base64
	DataDir string
}

// Path is the key's file.
func (k Keyring) Path() string { return filepath.Join(k.DataDir, "key") }

// Key reads the key afresh, since a command may make it while the server runs.
func (k Keyring) Key() (Key, error) {
	text, err := k.Text()
	if err != nil {
		return Key{}, err
	}
	if k.Given != "" {
		return parseKey(text, "CALLVAULT_KEY")
	}
	return parseKey(text, k.Path())
}

// Text is the key as it is written down.
func (k Keyring) Text() (string, error) {
	if k.Given != "" {
		return strings.TrimSpace(k.Given), nil
	}
	text, err := os.ReadFile(k.Path())
	if errors.Is(err, fs.ErrNotExist) {
		return "", ErrNoKey
	}
	if err != nil {
		return "", fmt.Errorf("read the key: %w", err)
	}
	return strings.TrimSpace(string(text)), nil
}

func (k Keyring) create() (Key, error) {
	raw := make([]byte, 32)
	_, _ = rand.Read(raw) // documented never to fail
	if err := k.write(base64.StdEncoding.EncodeToString(raw)); err != nil {
		return Key{}, err
	}
	return k.Key()
}

func (k Keyring) write(text string) error {
	if err := disk.Replace(k.Path(), []byte(text+"\n")); err != nil {
		return fmt.Errorf("write the key: %w", err)
	}
	return nil
}

// Key seals and opens with AES-256-GCM.
type Key struct{ aead cipher.AEAD }

func parseKey(text, from string) (Key, error) {
	raw, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	if err != nil || len(raw) != 32 {
		return Key{}, fmt.Errorf(`%s is not 32 bytes as base64; "openssl rand -base64 32" makes such a key`, from)
	}
	block, err := aes.NewCipher(raw)
	if err != nil {
		return Key{}, fmt.Errorf("use the key: %w", err)
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return Key{}, fmt.Errorf("use the key: %w", err)
	}
	return Key{aead}, nil
}

// Seal encrypts plain. The label is not stored, but Open needs the same one, so
// a sealed value cannot be moved to another owner.
func (k Key) Seal(plain []byte, label string) []byte {
	return k.aead.Seal(nil, nil, plain, []byte(label))
}

// Open decrypts what Seal made.
func (k Key) Open(sealed []byte, label string) ([]byte, error) {
	plain, err := k.aead.Open(nil, nil, sealed, []byte(label))
	if err != nil {
		return nil, errors.New("the encryption key is not the one that its secrets were stored with")
	}
	return plain, nil
}
