package ringcentral

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"callvault/internal/call/phone"
)

// logRecord is one item of the call log or of active-calls.
type logRecord struct {
	logLeg
	ID      id       `json:"id"`
	Legacy  id       `json:"sessionId"`
	Session string   `json:"telephonySessionId"`
	Type    string   `json:"type"`
	Legs    []logLeg `json:"legs"`
	// A warm transfer links its two sessions by these.
	TransferTarget *struct{} `json:"transferTarget"`
	Transferee     *struct{} `json:"transferee"`

	// phonesOnly marks a record that lacks the call's arrival, and so knows only part of its length.
	phonesOnly bool
}

// logLeg is what a record and each of its legs have in common.
type logLeg struct {
	Start     time.Time   `json:"startTime"`
	Seconds   int32       `json:"duration"`
	Millis    int32       `json:"durationMs"`
	Direction string      `json:"direction"`
	Action    string      `json:"action"`
	Result    string      `json:"result"`
	LegType   string      `json:"legType"`
	Master    bool        `json:"master"`
	From      logEndpoint `json:"from"`
	To        logEndpoint `json:"to"`
	Extension struct {
		ID id `json:"id"`
	} `json:"extension"`
}

type logEndpoint struct {
	endpoint
	Digits id `json:"extensionNumber"`
}

func readLogRecord(body []byte) (logRecord, error) {
	var r logRecord
	if json.Unmarshal(body, &r) != nil || r.Start.IsZero() {
		return r, errors.New("it is not a call-log record with a startTime")
	}
	if r.Session == "" && !r.fax() {
		return r, errors.New("it has no telephonySessionId")
	}
	return r.resummarised(), nil
}

// oneOf ignores case, which has varied between versions of the API.
func oneOf(word string, words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, word) })
}

func (r logRecord) fax() bool { return oneOf(r.Type, "Fax") }

func (l logLeg) inbound() bool   { return oneOf(l.Direction, "Inbound") }
func (l logLeg) finished() bool  { return !oneOf(l.Result, "In Progress") }
func (l logLeg) isRingOut() bool { return strings.HasPrefix(strings.ToLower(l.Action), "ringout") }
func (l logLeg) forwards() bool  { return oneOf(l.Action, "FindMe", "FollowMe", "Transfer") }

func (l logLeg) connected() bool {
	return oneOf(l.Result, "Call connected", "Accepted") && l.end().After(l.Start)
}

func (l logLeg) end() time.Time {
	return l.Start.Add(max(cmp.Or(time.Duration(l.Millis)*time.Millisecond, time.Duration(l.Seconds)*time.Second), 0))
}

// ours reports whether the endpoint is one of the account's extensions.
func (e logEndpoint) ours() bool { return e.Extension != "" || e.Digits != "" }

// Fewer digits could be a national number, whose country the fold knows better.
var withoutPlus = regexp.MustCompile(`^[1-9]\d{10,14}$`)

// number restores the plus that older records leave out.
func (e logEndpoint) number() string {
	if withoutPlus.MatchString(e.Number) {
		return "+" + e.Number
	}
	return phone.Address(e.Number)
}

// dialled is the number called. Staff can dial anything, so theirs gains a plus only if the record leaves them all out.
func (r logRecord) dialled() string {
	switch number := phone.Address(r.To.Number); {
	case r.inbound():
		return r.To.number()
	case strings.HasPrefix(r.From.Number, "+"):
		return number
	default:
		return phone.Complete(number, phone.Country(r.From.number()))
	}
}
