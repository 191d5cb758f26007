package alert

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/outbound/outbounddb"
	"callvault/internal/platform/disk"
	"callvault/internal/platform/postgres"
)

const (
	sharedName      = "shared"
	databaseTimeout = 3 * time.Second
	copiesKept      = 35 * 24 * time.Hour
)

// ledgerStore holds a ledger. After an error from update, nothing that change decided may be acted on.
type ledgerStore interface {
	update(ctx context.Context, now time.Time, change func(*ledger) error) error
}

// sharedLedger holds, in the database, a ledger of what every instance can see.
type sharedLedger struct {
	q    postgres.Querier
	name string
}

func (k sharedLedger) read(ctx context.Context, now time.Time) (l *ledger, version int64, err error) {
	row, err := outbounddb.New(k.q).AlertLedgerGet(ctx, k.name)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return nil, 0, fmt.Errorf("read the record of alerts: %w", err)
	}
	l, err = decodeLedger(row.Body, now)
	return l, row.Version, err
}

func (k sharedLedger) update(ctx context.Context, now time.Time, change func(*ledger) error) error {
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	l, version, err := k.read(ctx, now)
	if err != nil {
		return err
	}
	before := l.encode()
	if err := change(l); err != nil {
		return err
	}
	after := l.encode()
	if version != 0 && bytes.Equal(before, after) {
		return nil
	}
	written, err := outbounddb.New(k.q).AlertLedgerSwap(ctx, outbounddb.AlertLedgerSwapParams{Name: k.name, Body: after, Now: now, ReadAt: version})
	if err == nil && written == 0 {
		err = errors.New("another instance wrote first")
	}
	if err != nil {
		return fmt.Errorf("write the record of alerts: %w", err)
	}
	return nil
}

// ownLedger holds, in the data folder, the ledger of this instance's own troubles, such as having no database.
type ownLedger struct {
	path string

	mu               sync.Mutex
	file             ownFile
	saved, published []byte
}

type ownFile struct {
	// Instance outlives a restart, so that the sender need not wait out its own lease.
	Instance string `json:"instance"`
	// Standby means that another instance was the sender when the database last answered.
	Standby bool            `json:"standby"`
	Ledger  json.RawMessage `json:"ledger,omitempty"`
}

// openOwn starts afresh if the file is missing or damaged: a repeated notice is better than none.
func openOwn(path string) *ownLedger {
	k := &ownLedger{path: path}
	encoded, _ := os.ReadFile(path)
	err := json.Unmarshal(encoded, &k.file)
	l, damaged := decodeLedger(k.file.Ledger, time.Time{})
	if err != nil || damaged != nil || k.file.Instance == "" {
		k.file = ownFile{Instance: rand.Text()}
		return k
	}
	// Nobody watched while the process was down, so that time does not show that a reason lasted.
	l.Episodes = slices.DeleteFunc(l.Episodes, func(e Episode) bool { return !e.Told })
	k.file.Ledger = l.encode()
	return k
}

// update works in memory, so that a full disk can still be told of.
func (k *ownLedger) update(_ context.Context, now time.Time, change func(*ledger) error) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	l, err := decodeLedger(k.file.Ledger, now)
	if err == nil {
		err = change(l)
	}
	if err == nil {
		k.file.Ledger = l.encode()
	}
	return err
}

func (k *ownLedger) current() ownFile {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.file
}

func (k *ownLedger) standby() bool { return k.current().Standby }

func (k *ownLedger) setStandby(standby bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.file.Standby = standby
}

func (k *ownLedger) save() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	encoded, err := json.Marshal(k.file)
	if err == nil && !bytes.Equal(encoded, k.saved) {
		err = disk.Replace(k.path, encoded)
	}
	if err != nil {
		return fmt.Errorf("save the record of alerts: %w", err)
	}
	k.saved = encoded
	return nil
}

// publish copies the ledger to the database, for the other instances' settings pages. Only Tick calls it.
func (k *ownLedger) publish(ctx context.Context, q postgres.Querier, now time.Time) error {
	file := k.current()
	if bytes.Equal(file.Ledger, k.published) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	err := outbounddb.New(q).AlertLedgerCopy(ctx, outbounddb.AlertLedgerCopyParams{Name: file.Instance, Body: file.Ledger, Now: now})
	if err := errors.Join(err, outbounddb.New(q).AlertLedgersPrune(ctx, now.Add(-copiesKept))); err != nil {
		return fmt.Errorf("copy the record of alerts: %w", err)
	}
	k.published = file.Ledger
	return nil
}
