package report

import "callvault/internal/call"

// bandEdges are the seconds at which the second, third and fourth wait bands begin.
var bandEdges = []int32{60, 120, 300}

// BandNames label the wait bands.
var BandNames = [4]string{"Under 1 min", "1 to 2 min", "2 to 5 min", "5 min or more"}

// BandLimits returns the least and the longest wait in a band. The last band has no longest.
func BandLimits(band int) (least int32, longest *int32) {
	if band > 0 {
		least = bandEdges[band-1]
	}
	if band < len(bandEdges) {
		longest = new(bandEdges[band] - 1)
	}
	return least, longest
}

// Figures counts inbound calls. It holds only sums, so figures for several sites
// or periods add up, and rates are worked out last.
type Figures struct {
	InProgress, Answered, Abandoned, Voicemail, Missed, Menu, Unknown int64

	AnsweredBands, AbandonedBands [4]int64
	// WaitUnknown counts offered calls whose wait the source could not tell. They
	// are left out of the mean wait and the bands.
	WaitUnknown int64
	// LeftOut counts the calls of numbers that are marked as not a patient. They are in no other figure.
	LeftOut int64
	// Withheld counts the calls with no number.
	Withheld int64

	inTarget, shortAbandons int64
	untimed                 int64
	waitSum                 int64
	talks, talkSum          int64
}

// Inbound is the six outcomes and the calls in progress.
func (f Figures) Inbound() int64 { return f.Offered() + f.Menu + f.Unknown + f.InProgress }

// Offered is the calls known to have wanted a person.
func (f Figures) Offered() int64 { return f.Answered + f.Unanswered() }

// Unanswered is the offered calls that nobody took.
func (f Figures) Unanswered() int64 { return f.Abandoned + f.Voicemail + f.Missed }

// ServiceLevel runs from 0 to 1. Like the other rates and means, it is nil when there is nothing to divide by.
// It is nil too when too few waits are known, which ServiceLevelNote explains.
func (f Figures) ServiceLevel() *float64 {
	if f.TooFewWaits() {
		return nil
	}
	return Ratio(f.inTarget, f.inTarget+f.OutOfTarget())
}

// OutOfTarget is the calls that count against the service level. An unanswered
// call missed the target however long it waited, so it needs no known wait.
func (f Figures) OutOfTarget() int64 { return f.Offered() - f.Untimed() - f.shortAbandons - f.inTarget }

// Untimed is the answered calls whose wait is not known. The service level leaves them out.
func (f Figures) Untimed() int64 { return f.untimed }

// TooFewWaits reports whether over a tenth of the answered calls are Untimed.
func (f Figures) TooFewWaits() bool { return f.Untimed()*10 > f.Answered }

// Timed is the answered calls whose wait is known.
func (f Figures) Timed() int64 { return f.Answered - f.untimed }

// Talks is the answered calls whose talk is known.
func (f Figures) Talks() int64 { return f.talks }

// TalkS is the length of all answered calls' conversations together, or nil if none is known.
func (f Figures) TalkS() *float64 { return Ratio(f.talkSum, min(f.talks, 1)) }

// Count is the calls that had one outcome.
func (f Figures) Count(outcome call.Outcome) int64 {
	return map[call.Outcome]int64{
		call.Answered: f.Answered, call.Abandoned: f.Abandoned, call.Voicemail: f.Voicemail,
		call.Missed: f.Missed, call.Menu: f.Menu, call.Unknown: f.Unknown, InProgress: f.InProgress,
	}[outcome]
}

// sums lists every field. Rollups store them in this order, the commonest first, so a change needs a new version of figuresKind.
func (f *Figures) sums() [24]*int64 {
	return [...]*int64{
		&f.Answered, &f.inTarget, &f.waitSum, &f.talks, &f.talkSum, &f.AnsweredBands[0], &f.AnsweredBands[1], &f.AnsweredBands[2], &f.AnsweredBands[3],
		&f.Abandoned, &f.shortAbandons, &f.AbandonedBands[0], &f.AbandonedBands[1], &f.AbandonedBands[2], &f.AbandonedBands[3],
		&f.Voicemail, &f.Missed, &f.Menu, &f.Unknown, &f.InProgress, &f.Withheld, &f.WaitUnknown, &f.untimed, &f.LeftOut,
	}
}

// Merge adds the calls that other counts.
func (f *Figures) Merge(other *Figures) {
	if *other == (Figures{}) {
		return
	}
	own := f.sums()
	for i, n := range other.sums() {
		*own[i] += *n
	}
}

// AbandonRate runs from 0 to 1.
func (f Figures) AbandonRate() *float64 { return Ratio(f.Abandoned, f.Offered()) }

// MeanWaitS is the mean wait of answered calls.
func (f Figures) MeanWaitS() *float64 { return Ratio(f.waitSum, f.Timed()) }

// MeanTalkS is the mean length of answered calls' conversations.
func (f Figures) MeanTalkS() *float64 { return Ratio(f.talkSum, f.talks) }

// Ratio is nil for a share of nothing.
func Ratio(part, whole int64) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}

// Definition is how a page explains a figure.
type Definition struct{ Name, Text string }

// Definitions explains the methods of Figures.
var Definitions = []Definition{
	{"Inbound", "Every call to the practice: the six outcomes, plus calls still in progress. Calls from numbers that are marked as not a patient are left out of this and every other figure."},
	{"Offered", "Calls that reached a queue or a phone: answered, abandoned, voicemail and missed."},
	{"Wait", "From joining a queue or the first phone ringing, until someone answers or the caller or the queue gives up. Time in a menu is not counted."},
	{"Service level", "Calls answered within the site's target, as a share of offered calls. Callers who hung up almost at once are left out. Where the wait is not known, an unanswered call counts as a miss and an answered one is left out. If that is over a tenth of the answered calls, the figure is a dash."},
	{"Abandon rate", "Callers who hung up while waiting, as a share of offered calls."},
	{"Mean wait", "The average wait of answered calls."},
	{"Median and 90th percentile", "Half of answered calls waited no longer than the median, and nine in ten no longer than the 90th percentile."},
	{"Callers", "Different numbers that rang. Calls from withheld numbers cannot be told apart, and are left out."},
	{"Never got through", "Callers with no call known to be answered, at any hour, at these sites on these days. Callers who left a message or whose outcome is unknown are among them."},
}
