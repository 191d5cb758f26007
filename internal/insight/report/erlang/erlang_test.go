package erlang_test

import (
	"math"
	"testing"
	"time"

	"callvault/internal/insight/report/erlang"
)

// closedForm is the textbook formula, which shares nothing with the recurrence.
func closedForm(load float64, people int, targetOverHandling float64) float64 {
	n := float64(people)
	if n <= load {
		return 0
	}
	term := func(k float64) float64 {
		logFactorial, _ := math.Lgamma(k + 1)
		return math.Exp(k*math.Log(load) - logFactorial - load)
	}
	queued, free := term(n)*n/(n-load), 0.0
	for k := range people {
		free += term(float64(k))
	}
	return 1 - queued/(free+queued)*math.Exp((load-n)*targetOverHandling)
}

func TestTenErlangsNeedFourteenPeople(t *testing.T) {
	people, level := erlang.Demand{Calls: 100, Interval: 30 * time.Minute, Handling: 3 * time.Minute}.Staff(20*time.Second, 0.8)
	if people != 14 || math.Abs(level-0.888) > 0.001 {
		t.Errorf("got %d people at %.4f, want 14 at 0.888", people, level)
	}
}

func TestNoCallsNeedNobody(t *testing.T) {
	if people, _ := (erlang.Demand{Interval: time.Hour, Handling: time.Minute}).Staff(time.Minute, 0.8); people != 0 {
		t.Errorf("got %d people", people)
	}
}

func TestStaffIsTheFewestThatMeetTheGoal(t *testing.T) {
	for _, calls := range []float64{0.25, 1, 10, 37.5, 400, 9000} {
		for _, goal := range []float64{0.5, 0.8, 0.99} {
			d := erlang.Demand{Calls: calls, Interval: 30 * time.Minute, Handling: 3 * time.Minute}
			people, level := d.Staff(time.Minute, goal)
			want, oneFewer := closedForm(d.Load(), people, 1.0/3), closedForm(d.Load(), people-1, 1.0/3)
			if math.Abs(level-want) > 1e-9 || level < goal || oneFewer >= goal {
				t.Errorf("%v calls, goal %v: %d people reach %v, want %v; one fewer reach %v", calls, goal, people, level, want, oneFewer)
			}
		}
	}
}
