package server

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
)

var (
	// commonFilterParams is what the history page and the API both take.
	commonFilterParams = []string{
		"site", "from", "to", "outcome", "direction", "queue", "agent",
		"wait_min", "wait_max", "talk_min", "service", "hours", "weekday", "slot", "unreached",
	}
	callFilterParams = append(slices.Clone(commonFilterParams), "number", "provider_call_id")

	filterOutcomes = append(slices.Clone(call.Outcomes), report.InProgress)
	filterWeekdays = []string{"mon", "tue", "wed", "thu", "fri", "sat", "sun"}
)

func (p apiParams) callFilter(directory *practice.Directory, v auth.Viewer) (report.Filter, error) {
	f := report.Filter{ProviderCallID: p.Get("provider_call_id"), Queue: p.Get("queue"), Agent: p.Get("agent")}
	var errs [12]error
	f.Range, errs[0] = p.callRange(directory, v)
	f.Outcomes, errs[1] = p.outcomes()
	f.Direction, errs[2] = apiChoice(p, "direction", call.Directions)
	f.Number, errs[3] = p.number()
	f.WaitMin, errs[4] = p.seconds("wait_min")
	f.WaitMax, errs[5] = p.seconds("wait_max")
	f.InTarget, errs[6] = p.either("service", "met", "missed")
	f.Open, errs[7] = p.either("hours", "open", "closed")
	f.Weekday, errs[8] = p.weekday()
	f.Slot, errs[9] = p.slot()
	_, errs[10] = apiChoice(p, "unreached", []string{"1"})
	f.TalkMin, errs[11] = p.seconds("talk_min")
	f.Unreached = p.Get("unreached") != ""
	if err := cmp.Or(errs[:]...); err != nil {
		return f, err
	}
	if f.WaitMin != nil && f.WaitMax != nil && *f.WaitMin > *f.WaitMax {
		return f, errWaitsReversed
	}
	return f, nil
}

func (p apiParams) number() (report.Number, error) {
	number, err := report.ParseNumber(p.Get("number"))
	if err != nil {
		return "", badParam("number", err.Error())
	}
	return number, nil
}

func (p apiParams) outcomes() ([]call.Outcome, error) {
	var outcomes []call.Outcome
	for _, text := range p.Values["outcome"] {
		switch outcome := call.Outcome(text); {
		case text == "", slices.Contains(outcomes, outcome):
		case slices.Contains(filterOutcomes, outcome):
			outcomes = append(outcomes, outcome)
		default:
			return nil, badParam("outcome", fmt.Sprintf("give one of %v", filterOutcomes))
		}
	}
	return outcomes, nil
}

func (p apiParams) seconds(name string) (*int32, error) {
	if p.Get(name) == "" {
		return nil, nil
	}
	n, err := strconv.ParseInt(p.Get(name), 10, 32)
	if err != nil || n < 0 {
		return nil, badParam(name, "give a whole number of seconds, 0 or more")
	}
	return new(int32(n)), nil
}

// either reads a choice of two words as true or false, and as nil if it is left out.
func (p apiParams) either(name, yes, no string) (*bool, error) {
	word, err := apiChoice(p, name, []string{yes, no})
	if word == "" {
		return nil, err
	}
	return new(word == yes), nil
}

func (p apiParams) weekday() (*time.Weekday, error) {
	word, err := apiChoice(p, "weekday", filterWeekdays)
	if word == "" {
		return nil, err
	}
	return new(time.Weekday((slices.Index(filterWeekdays, word) + 1) % 7)), nil
}

func (p apiParams) slot() (*time.Duration, error) {
	if p.Get("slot") == "" {
		return nil, nil
	}
	t, err := time.Parse("15:04", p.Get("slot"))
	if err != nil || t.Minute()%30 != 0 {
		return nil, badParam("slot", "give the start of a half hour, such as 08:00 or 14:30")
	}
	return new(time.Duration(t.Hour()*60+t.Minute()) * time.Minute), nil
}
