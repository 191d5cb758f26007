package calls

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/server"
)

// What the filters by outcome and by weekday take, in the order in which pages offer them.
var (
	FilterOutcomes = append(slices.Clone(call.Outcomes), report.InProgress)
	FilterWeekdays = []string{"mon", "tue", "wed", "thu", "fri", "sat", "sun"}
)

func readFilter(p server.Params, directory *practice.Directory, v auth.Viewer) (report.Filter, error) {
	f := report.Filter{ProviderCallID: p.Get("provider_call_id"), Queue: p.Get("queue"), Agent: p.Get("agent"), PatientsFor: &v.Scope}
	f.QueueGroup = report.GroupOf(directory.Names(practice.QueueNames), p.Get("queue_name"))
	f.AgentGroup = report.GroupOf(directory.Names(practice.StaffNames), p.Get("agent_name"))
	var errs [13]error
	f.Range, errs[0] = p.CallRange(directory, v)
	f.Outcomes, errs[1] = outcomesParam(p)
	f.Direction, errs[2] = server.Choice(p, "direction", call.Directions)
	f.Number, errs[3] = numberParam(p)
	f.WaitMin, errs[4] = secondsParam(p, "wait_min")
	f.WaitMax, errs[5] = secondsParam(p, "wait_max")
	f.InTarget, errs[6] = p.Either("service", "met", "missed")
	f.Open, errs[7] = p.Either("hours", "open", "closed")
	f.Weekday, errs[8] = weekdayParam(p)
	f.Slot, errs[9] = slotParam(p)
	_, errs[10] = server.Choice(p, "unreached", []string{"1"})
	f.TalkMin, errs[11] = secondsParam(p, "talk_min")
	f.Ignored, errs[12] = p.Either(leftOutParam, leftOutOnly, leftOutNone)
	f.Unreached = p.Get("unreached") != ""
	if err := cmp.Or(errs[:]...); err != nil {
		return f, err
	}
	widenToCallerWeek(&f, p.Get("number"), directory)
	if f.WaitMin != nil && f.WaitMax != nil && *f.WaitMin > *f.WaitMax {
		return f, server.ErrWaitsReversed
	}
	return f, nil
}

func numberParam(p server.Params) (phone.Number, error) {
	number, err := phone.ParseNumber(p.Get("number"))
	if err != nil {
		return "", server.BadParam("number", err.Error())
	}
	return number, nil
}

func outcomesParam(p server.Params) ([]call.Outcome, error) {
	var outcomes []call.Outcome
	for _, text := range p.Values["outcome"] {
		switch outcome := call.Outcome(text); {
		case text == "", slices.Contains(outcomes, outcome):
		case slices.Contains(FilterOutcomes, outcome):
			outcomes = append(outcomes, outcome)
		default:
			return nil, server.BadParam("outcome", fmt.Sprintf("give one of %v", FilterOutcomes))
		}
	}
	return outcomes, nil
}

func secondsParam(p server.Params, name string) (*int32, error) {
	if p.Get(name) == "" {
		return nil, nil
	}
	n, err := strconv.ParseInt(p.Get(name), 10, 32)
	if err != nil || n < 0 {
		return nil, server.BadParam(name, "give a whole number of seconds, 0 or more")
	}
	return new(int32(n)), nil
}

func weekdayParam(p server.Params) (*time.Weekday, error) {
	word, err := server.Choice(p, "weekday", FilterWeekdays)
	if word == "" {
		return nil, err
	}
	return new(time.Weekday((slices.Index(FilterWeekdays, word) + 1) % 7)), nil
}

func slotParam(p server.Params) (*time.Duration, error) {
	if p.Get("slot") == "" {
		return nil, nil
	}
	t, err := time.Parse("15:04", p.Get("slot"))
	if err != nil || t.Minute()%30 != 0 {
		return nil, server.BadParam("slot", "give the start of a half hour, such as 08:00 or 14:30")
	}
	return new(time.Duration(t.Hour()*60+t.Minute()) * time.Minute), nil
}
