//go:build linux

package faults

import (
	"crypto/sha256"
	"sync"
	"time"
)

type digest [sha256.Size]byte

// ledger is the sender's own record of every 2xx. It owes nothing to Callvault's keys or counts.
type ledger struct {
	mu      sync.Mutex
	entries map[digest]*entry
	fresh   []digest // acknowledged since the last check
}

type entry struct {
	requests, acknowledged int32
	// apart leaves out a 2xx whose request overlapped another's. The vault takes
	// two deliveries received in the same microsecond for one that was also spooled.
	apart int32
	// When it was first sent and last acknowledged, by the instances' clock.
	sentAt, answeredAt time.Time
}

func (l *ledger) sending(d digest, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.entries[d] == nil {
		l.entries[d] = &entry{sentAt: now}
	}
	e := l.entries[d]
	if e.requests++; now.Before(e.sentAt) {
		e.sentAt = now
	}
}

func (l *ledger) acknowledge(d digest, sentAt, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := l.entries[d]
	if sentAt.After(e.answeredAt) {
		e.apart++
	}
	if e.acknowledged++; now.After(e.answeredAt) {
		e.answeredAt = now
	}
	l.fresh = append(l.fresh, d)
}

func (l *ledger) size() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.entries)
}
