package call

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// legsFromSteps gives legs to the facts that are marked as steps, and ends each leg at the step that
// replaces it. The facts are in the order of compareFacts, and stay so.
func legsFromSteps(facts []Fact) []Fact {
	if !slices.ContainsFunc(facts, isStep) {
		return facts
	}
	steps := slices.DeleteFunc(slices.Clone(facts), func(f Fact) bool { return !f.Step })
	w := stepWalk{facts: slices.DeleteFunc(facts, isStep), ringing: map[string]Fact{}}
	// The start comes first and the end last whatever their times, so that no receipt decides an outcome.
	stage := func(f Fact) int {
		return slices.Index([]bool{f.Kind == Began, f.Kind != Ended, true}, true)
	}
	slices.SortStableFunc(steps, func(a, b Fact) int {
		return cmp.Or(stage(a)-stage(b), compareTimes(a.At, b.At), stepRank(a)-stepRank(b))
	})
	for _, f := range steps {
		f.Step = false
		w.take(f)
	}
	slices.SortFunc(w.facts, compareFacts)
	return w.facts
}

func isStep(f Fact) bool { return f.Step }

// stepRank orders the steps of one instant as they must have happened.
func stepRank(f Fact) int {
	return slices.Index([]bool{f.Role == Queue, f.Kind == Ringing, f.Kind == Connected, true}, true)
}

// stepWalk follows a call from step to step. It holds the fact that began each leg that is still open.
type stepWalk struct {
	facts []Fact
	legs  int

	start      *Fact
	queue      *Fact
	ringing    map[string]Fact // by extension
	talking    *Fact
	answeredAt time.Time
}

func (w *stepWalk) take(f Fact) {
	// The phone at the far end of an outbound call is not ours, so whoever is named placed the call.
	if f.Role == Phone && w.start != nil && w.start.Direction == Outbound {
		if f.Extension != "" && w.start.Extension == "" {
			w.start.Extension, w.start.Agent = f.Extension, f.Agent
			w.facts = append(w.facts, *w.start)
		}
		f.Extension, f.Agent, f.To = "", "", w.start.To
	}
	switch {
	case f.Kind == Began:
		w.start = cmp.Or(w.start, &f)
	case f.Role == Queue:
		if w.queue != nil && w.queue.QueueName == f.QueueName {
			return
		}
		w.endWaits(f, RangOut)
		w.endTalk(f)
		f.Leg, w.queue = w.newLeg(), &f
	case f.Kind == Ringing:
		if _, rings := w.ringing[f.Extension]; rings || w.talksOn(f) {
			return
		}
		// A phone that rang together with the one that answered is no transfer.
		if f.At.Sub(w.answeredAt) > sameMoment {
			w.endTalk(f)
		}
		f.Leg = w.newLeg()
		w.ringing[f.Extension] = f
	case f.Kind == Connected:
		if w.talksOn(f) {
			return
		}
		if f.Leg = w.ringing[f.Extension].Leg; f.Leg == "" {
			f.Leg = w.newLeg()
		}
		delete(w.ringing, f.Extension)
		w.queue = nil // It has done its job, and did not give up.
		w.endWaits(f, CutOff)
		w.endTalk(f)
		w.talking, w.answeredAt = &f, f.At
	case f.Kind == Message:
		w.endWaits(f, RangOut)
		w.endTalk(f)
	case f.Kind == Ended:
		f.Cause = w.endCall(f)
	}
	w.facts = append(w.facts, f)
}

// endCall ends what the caller was waiting on, and returns the cause for the caller's own leg.
func (w *stepWalk) endCall(end Fact) Cause {
	cause := end.Cause
	if cause == LeftByCaller {
		cause = HungUp
	}
	w.endWaits(end, cause)
	switch {
	case w.start == nil:
	case w.start.Direction != Inbound && w.answeredAt.IsZero():
		return RangOut
	case w.legs == 0:
		// Every queue and phone is reported, so the phone system itself had the call.
		menu := *w.start
		menu.Kind = Accepted
		w.facts = append(w.facts, menu)
	}
	return ""
}

func (w *stepWalk) talksOn(f Fact) bool {
	return w.talking != nil && w.talking.Extension == f.Extension
}

func (w *stepWalk) newLeg() string {
	w.legs++
	return fmt.Sprintf("%05d", w.legs)
}

func (w *stepWalk) endWaits(by Fact, cause Cause) {
	if w.queue != nil {
		w.endLeg(*w.queue, by, cause)
	}
	for _, phone := range w.ringing {
		w.endLeg(phone, by, cause)
	}
	// Not cleared, which would cost each later step as much as the most phones that ever rang.
	w.queue, w.ringing = nil, map[string]Fact{}
}

func (w *stepWalk) endTalk(by Fact) {
	if w.talking != nil {
		w.endLeg(*w.talking, by, Moved)
	}
	w.talking = nil
}

// endLeg takes the leg from the fact that began it, and the time and origin from the step that ends it.
func (w *stepWalk) endLeg(leg, by Fact, cause Cause) {
	by.Kind, by.Cause = Ended, cause
	by.Leg, by.Role, by.QueueName = leg.Leg, leg.Role, leg.QueueName
	by.Extension, by.Agent, by.To = leg.Extension, leg.Agent, leg.To
	w.facts = append(w.facts, by)
}
