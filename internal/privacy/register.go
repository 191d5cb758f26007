package privacy

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"hash"
	"slices"

	"callvault/internal/secret"
	"callvault/internal/store"
)

// keyLabel is what the hashes' key is sealed under.
var keyLabel = secret.Erasures.Label("")

type digest [sha256.Size]byte

// register is the erasures, by the hashes of their numbers' spellings. It never changes once read.
type register struct {
	// key is the hashes' key, which all erasures share that the installation's key opens. It is nil if there are none.
	key      []byte
	byDigest map[digest][]store.Erasure // oldest first
	all      []Erasure
	locked   int
}

// Erasure is a caller who was erased, as far as anything is known of them.
type Erasure struct {
	store.Erasure
	// Locked means that it was made with another key, so the number cannot be recognised in what arrives late.
	Locked bool
}

// List returns every erasure, newest first.
func List(ctx context.Context, q *store.Queries, keyring secret.Keyring) ([]Erasure, error) {
	r, err := readRegister(ctx, q, keyring)
	slices.Reverse(r.all)
	return r.all, err
}

func readRegister(ctx context.Context, q *store.Queries, keyring secret.Keyring) (register, error) {
	rows, err := q.ErasureList(ctx)
	if err != nil {
		return register{}, fmt.Errorf("read erasures: %w", err)
	}
	r := register{byDigest: map[digest][]store.Erasure{}}
	if len(rows) == 0 {
		return r, nil
	}
	outer, noKey := keyring.Key()
	for _, row := range rows {
		var key []byte
		if noKey == nil {
			key, _ = outer.Open(row.SealedKey, keyLabel)
		}
		if r.all = append(r.all, Erasure{row, key == nil}); key == nil {
			r.locked++
			continue
		}
		r.key = key
		for _, d := range row.Digests {
			r.byDigest[digest(d)] = append(r.byDigest[digest(d)], row)
		}
	}
	return r, nil
}

// hasher is for one goroutine.
type hasher struct{ mac hash.Hash }

func newHasher(key []byte) hasher { return hasher{hmac.New(sha256.New, key)} }

func (h hasher) of(spelling string) (d digest) {
	h.mac.Reset()
	h.mac.Write([]byte(spelling))
	h.mac.Sum(d[:0])
	return d
}
