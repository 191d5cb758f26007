// Package linking finds the stored parts that call.Join needs to see together.
package linking

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	"callvault/internal/call"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
)

// Watches are the addresses at which calls have been joined, by their codes. They
// decide only which calls are searched around, and never what the search finds.
type Watches map[int32]bool

// ReadWatches returns the stored watches.
func ReadWatches(ctx context.Context, q postgres.Querier) (Watches, error) {
	codes, err := ingestdb.New(q).JoinWatchList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read where calls have been joined: %w", err)
	}
	w := make(Watches, len(codes))
	for _, code := range codes {
		w[code] = true
	}
	return w, nil
}

// codeOf is stored, so it never changes.
func codeOf(address string) int32 {
	sum := sha256.Sum256([]byte(address))
	return int32(binary.BigEndian.Uint16(sum[:]))
}

// MayJoin reports, without a query, whether the facts may have to be joined to others.
func (w Watches) MayJoin(facts []call.Fact, sites call.Mapping) bool {
	if call.InConference(facts) || call.BridgedElsewhere(facts, sites) || len(call.OverflowLines(facts, sites)) > 0 {
		return true
	}
	return len(w) > 0 && slices.ContainsFunc(facts, func(f call.Fact) bool { return f.To != "" && f.Log == nil && w[codeOf(f.To)] })
}

// keyOf names a link of some kind to a conference, a bridge or an address.
func keyOf(kind call.LinkKind, value string) string {
	if kind.HasAddress() {
		value = strconv.Itoa(int(codeOf(value)))
	}
	return string(kind) + ":" + value
}
