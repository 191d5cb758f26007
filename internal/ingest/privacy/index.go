package privacy

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"hash"
	"slices"
	"time"

	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/secret"
)

// keyLabel is what the hashes' key is sealed under.
var keyLabel = secret.Erasures.Label("")

type digest [sha256.Size]byte

// erasureIndex is the erasures, by the hashes of their numbers' spellings. It never changes once read.
type erasureIndex struct {
	// keys are the hashes' keys that the installation's key opens. New hashes are made with the
	// first. There is a second if a caller was erased while a restore had taken the first away.
	keys     [][]byte
	byDigest map[digest][]Entry // oldest first
	all      []Erasure
	aliases  map[string]bool
	locked   int
}

// Entry is all that the register holds of a caller who was erased.
type Entry ingestdb.Erasure

// Erasure is an entry as the present key can read it.
type Erasure struct {
	Entry
	// Locked means that it was made with another key, so the number cannot be recognised in what arrives late.
	Locked bool
}

// List returns every erasure, newest first.
func List(ctx context.Context, q postgres.Querier, keyring secret.Keyring) ([]Erasure, error) {
	r, err := readErasureIndex(ctx, q, keyring)
	slices.Reverse(r.all)
	return r.all, err
}

// ErasedAt returns when each alias's caller was erased.
func ErasedAt(ctx context.Context, q postgres.Querier) (map[string]time.Time, error) {
	rows, err := ingestdb.New(q).ErasureList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read erasures: %w", err)
	}
	times := make(map[string]time.Time, len(rows))
	for _, row := range rows {
		times[row.Alias] = row.ErasedAt
	}
	return times, nil
}

func readErasureIndex(ctx context.Context, q postgres.Querier, keyring secret.Keyring) (erasureIndex, error) {
	rows, err := ingestdb.New(q).ErasureList(ctx)
	if err != nil {
		return erasureIndex{}, fmt.Errorf("read erasures: %w", err)
	}
	r := erasureIndex{byDigest: map[digest][]Entry{}, aliases: map[string]bool{}}
	if len(rows) == 0 {
		return r, nil
	}
	outer, noKey := keyring.Key()
	for _, row := range rows {
		var key []byte
		if r.aliases[row.Alias] = true; noKey == nil {
			key, _ = outer.Open(row.SealedKey, keyLabel)
		}
		if r.all = append(r.all, Erasure{Entry(row), key == nil}); key == nil {
			r.locked++
			continue
		}
		if !slices.ContainsFunc(r.keys, func(other []byte) bool { return bytes.Equal(key, other) }) {
			r.keys = append(r.keys, key)
		}
		for _, d := range row.Digests {
			r.byDigest[digest(d)] = append(r.byDigest[digest(d)], Entry(row))
		}
	}
	return r, nil
}

// hasher is for one goroutine.
type hasher struct{ mac hash.Hash }

func newHasher(key []byte) hasher { return hasher{hmac.New(sha256.New, key)} }

func (h hasher) of(text string) (d digest) {
	h.mac.Reset()
	h.mac.Write([]byte(text))
	h.mac.Sum(d[:0])
	return d
}

// matcher recognises what an index has only hashes of. It is for one goroutine.
type matcher struct {
	erasureIndex
	hashers []hasher
}

func (r erasureIndex) matcher() matcher {
	m := matcher{erasureIndex: r}
	for _, key := range r.keys {
		m.hashers = append(m.hashers, newHasher(key))
	}
	return m
}

func (m matcher) erasuresOf(spelling string) (erasures []Entry) {
	for _, h := range m.hashers {
		erasures = append(erasures, m.byDigest[h.of(spelling)]...)
	}
	return erasures
}
