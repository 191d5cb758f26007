package vault

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/platform/postgres"
	"callvault/internal/vault/vaultdb"
)

// Cause is why a delivery was rejected. The values are stored.
type Cause string

// The causes.
const (
	WrongAddress Cause = "wrong_address" // genuine, but signed for another URL than ours
	WrongTime    Cause = "wrong_time"    // genuine, but its timestamp is far from our clock
	WrongSecret  Cause = "wrong_secret"
	// Mismatch is a signature over the URL that does not match, so that the secret or the URL may be at fault.
	Mismatch    Cause = "mismatch"
	WrongFormat Cause = "wrong_format"
	Unsigned    Cause = "unsigned"
	TooLarge    Cause = "too_large"
	CutShort    Cause = "cut_short"
	NoSource    Cause = "no_source"
)

// causes has the most telling first. The first two take a genuine signature, so noise cannot hide them.
var causes = []Cause{WrongAddress, WrongTime, WrongSecret, Mismatch, WrongFormat, Unsigned, TooLarge, CutShort, NoSource}

// RejectedError is a verifier's refusal.
type RejectedError struct {
	Cause  Cause
	Detail string
}

func (e *RejectedError) Error() string { return e.Detail }

// Reject makes a verifier's refusal. The detail is shown to admins, and must quote nothing of the delivery.
func Reject(cause Cause, detail string) error { return &RejectedError{cause, detail} }

// Rejections is the deliveries to one source that were rejected for one cause.
type Rejections struct {
	SourceID        int32 // 0 with NoSource
	Cause           Cause
	Deliveries      int64
	FirstAt, LastAt time.Time // to the minute
	Detail          string    // of the last
}

// ReadRejections lists the rejections since a time, the most telling cause first.
func ReadRejections(ctx context.Context, q postgres.Querier, since time.Time) ([]Rejections, error) {
	rows, err := vaultdb.New(q).RejectionList(ctx, since.Truncate(time.Minute))
	if err != nil {
		return nil, fmt.Errorf("read rejections: %w", err)
	}
	list := make([]Rejections, len(rows))
	for i, row := range rows {
		list[i] = Rejections{row.SourceID, Cause(row.Cause), row.Deliveries, row.FirstAt, row.LastAt, row.Detail}
	}
	slices.SortFunc(list, func(a, b Rejections) int {
		return cmp.Or(slices.Index(causes, a.Cause)-slices.Index(causes, b.Cause), cmp.Compare(a.SourceID, b.SourceID))
	})
	return list, nil
}
