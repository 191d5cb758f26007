// Package privacy erases a caller from everything that is stored, and keeps them
// out of what arrives late. Their calls stay, under a random alias, so that every
// total does too.
package privacy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nyaruka/phonenumbers"

	"callvault/internal/call/phone"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

// The reasons not to erase. None quotes the number.
var (
	ErrNotANumber = refusal.Invalid("that is not a whole phone number; give all of it, such as +1 202 555 0143")
	ErrNoCountry  = refusal.Invalid("Callvault cannot tell which country that number is in; give it with a + and its country code")
	ErrNoKey      = refusal.Invalid("an erasure is remembered with the encryption key, which is missing or is not this database's; put it back in the data folder or CALLVAULT_KEY, or give it up as lost under Settings, Sources")
	ErrOurs       = refusal.Invalid("that is one of the practice's own numbers, which calls are placed by; only a caller can be erased")
)

// shortestNational is the fewest digits that can be told from an extension or a count.
const shortestNational = 7

// Caller is someone who can be erased.
type Caller struct {
	Number string // E.164
	Calls  int64  // held now, from them and to them

	national string
	// spellings are as redact.Lookup is asked about them. The first is Number.
	spellings []string
}

func callerOf(text, region string) (Caller, bool) {
	n, err := phonenumbers.Parse(text, region)
	if err != nil || phonenumbers.IsPossibleNumberWithReason(n) != phonenumbers.IS_POSSIBLE {
		return Caller{}, false
	}
	c := Caller{Number: phonenumbers.Format(n, phonenumbers.E164), national: phonenumbers.GetNationalSignificantNumber(n)}
	c.spellings = []string{
		c.Number, "+" + strconv.Itoa(int(n.GetCountryCode())) + "0" + c.national, c.national, "0" + c.national,
		phonenumbers.NormalizeDigitsOnly(phonenumbers.Format(n, phonenumbers.NATIONAL)),
	}
	return c, len(c.national) >= shortestNational
}

// Find reads a number however it was typed, and changes nothing.
func Find(ctx context.Context, q postgres.Querier, typed string) (Caller, error) {
	number, err := phone.ParseNumber(typed)
	if err != nil || len(number) < shortestNational {
		return Caller{}, ErrNotANumber
	}
	c, ok := callerOf(string(number), "")
	if number[0] != '+' {
		if c, err = findNational(ctx, q, string(number), phonenumbers.NormalizeDigitsOnly(typed)); err != nil {
			return Caller{}, err
		}
	} else if !ok {
		return Caller{}, ErrNotANumber
	}

	ours, err := ingestdb.New(q).NumberIsOurs(ctx, c.Number)
	if err != nil {
		return Caller{}, fmt.Errorf("look among the practice's numbers: %w", err)
	}
	if ours {
		return Caller{}, ErrOurs
	}
	parties, err := ingestdb.New(q).PartiesEndingIn(ctx, c.national)
	if err != nil {
		return Caller{}, fmt.Errorf("count the caller's calls: %w", err)
	}
	for _, party := range parties {
		if c.hasSpelling(party.Number) {
			c.Calls += party.Calls
		}
	}
	return c, nil
}

func (c Caller) hasSpelling(digits string) bool {
	return slices.Contains(c.spellings, digits) || slices.Contains(c.spellings, "+"+digits)
}

// findNational settles the country of digits without a plus: by the callers we
// hold, or else by the practice's own lines. It never takes an ending for the whole.
func findNational(ctx context.Context, q postgres.Querier, digits, asDialled string) (Caller, error) {
	parties, err := ingestdb.New(q).PartiesEndingIn(ctx, digits)
	if err != nil {
		return Caller{}, fmt.Errorf("look for the caller: %w", err)
	}
	held := map[string]Caller{}
	for _, party := range parties {
		if c, ok := callerOf(party.Number, ""); ok && c.hasSpelling(digits) {
			held[c.Number] = c
		}
	}
	directory, err := practice.Load(ctx, q)
	if err != nil {
		return Caller{}, err
	}
	region := directory.HomeRegion()
	if !strings.HasSuffix(asDialled, digits) {
		asDialled = digits // It was typed with an extension.
	}
	home, atHome := callerOf(asDialled, region)
	switch {
	case len(held) > 1, len(held) == 0 && region == "":
		return Caller{}, ErrNoCountry
	case len(held) == 1:
		return slices.Collect(maps.Values(held))[0], nil
	case !atHome:
		return Caller{}, ErrNotANumber
	}
	return home, nil
}
