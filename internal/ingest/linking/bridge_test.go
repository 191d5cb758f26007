package linking_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
)

const (
	desk1, desk2       = "sip:desk1@pbx.example.com", "sip:desk2@pbx.example.com"
	patient1, patient2 = "+12025550142", "+12025550143"
	mobile             = "+12025550177"
)

// telnyxLeg is one leg, with its times in seconds. It was never answered if that time is zero.
type telnyxLeg struct {
	session, from, to      string
	began, answered, ended float64
	bridged                []float64
	incoming               bool
	cause                  string
}

func callerLeg(from string, ended float64, bridged ...float64) telnyxLeg {
	return telnyxLeg{from, from, northLine, 0, 1, ended, bridged, true, "normal_clearing"}
}

func deskLeg(to string, began, answered, ended float64, bridged ...float64) telnyxLeg {
	return telnyxLeg{to, northLine, to, began, answered, ended, bridged, false, "normal_clearing"}
}

func (l telnyxLeg) endedBy(cause string) telnyxLeg {
	l.cause = cause
	return l
}

func (l telnyxLeg) in(session string) telnyxLeg {
	l.session = session
	return l
}

func (l telnyxLeg) bodies(start time.Time) (bodies [][]byte) {
	stamp := func(s float64) string {
		return start.Add(time.Duration(s * float64(time.Second))).Format(time.RFC3339Nano)
	}
	add := func(at float64, eventType, more string) {
		session := fmt.Sprint(start.Unix(), l.session)
		bodies = append(bodies, fmt.Appendf(nil,
			`{"data":{"id":%q,"event_type":%q,"occurred_at":%q,"payload":{"call_session_id":%q,"call_leg_id":%q,"from":%q,"to":%q,"start_time":%q%s}}}`,
			fmt.Sprint(session, l.to, eventType, at), eventType, stamp(at), session, session+l.to, l.from, l.to, stamp(l.began), more))
	}
	if l.incoming {
		add(l.began, "call.initiated", `,"direction":"incoming","state":"parked"`)
	} else {
		add(l.began, "call.initiated", `,"direction":"outgoing"`)
	}
	if l.answered > 0 {
		add(l.answered, "call.answered", "")
	}
	for _, at := range l.bridged {
		add(at, "call.bridged", "")
	}
	add(l.ended, "call.hangup", fmt.Sprintf(`,"hangup_cause":%q,"hangup_source":"caller"`, l.cause))
	return bodies
}

func bodiesOf(legs []telnyxLeg, start time.Time) (bodies [][]byte) {
	for _, l := range legs {
		bodies = append(bodies, l.bodies(start)...)
	}
	return bodies
}

// callsFrom describes the calls that began in the ten minutes from start.
func (c *clinic) callsFrom(start time.Time) (lines []string) {
	for _, r := range c.Calls() {
		if since := r.StartedAt.Sub(start); since >= 0 && since < 10*time.Minute {
			lines = append(lines, strings.TrimSpace(fmt.Sprint(r.Direction, " ", r.From, " ", r.Outcome, " ", r.Agent)))
		}
	}
	slices.Sort(lines)
	return lines
}

func TestADeskInItsOwnSessionIsJoinedOnlyToTheOneCallerWhoFits(t *testing.T) {
	t.Parallel()
	const (
		answered1, answered2 = "inbound " + patient1 + " answered", "inbound " + patient2 + " answered"
		deskAlone            = "internal " + northLine + " answered"
		byDesk1              = answered1 + " " + desk1
	)
	for name, tt := range map[string]struct {
		legs []telnyxLeg
		want []string
	}{
		"a desk answers, having rung out once": {
			[]telnyxLeg{callerLeg(patient1, 90, 30), deskLeg(desk1, 2, 0, 20).endedBy("timeout").in("first try"), deskLeg(desk1, 22, 29, 90.1, 30.02)},
			[]string{byDesk1},
		},
		"a desk is bridged while it rings, and never answers": {
			[]telnyxLeg{callerLeg(patient1, 40, 6), deskLeg(desk1, 5, 0, 40, 6).endedBy("originator_cancel")},
			[]string{"inbound " + patient1 + " abandoned"},
		},
		"two callers are told apart by their ends": {
			[]telnyxLeg{callerLeg(patient1, 90, 12), deskLeg(desk1, 5, 11, 90, 12.1), callerLeg(patient2, 200, 12.1), deskLeg(desk2, 5, 11, 200, 12)},
			[]string{byDesk1, answered2 + " " + desk2},
		},
		"two callers fit": {
			[]telnyxLeg{callerLeg(patient1, 90, 12), deskLeg(desk1, 5, 11, 90, 12), callerLeg(patient2, 90.5, 12.2)},
			[]string{answered1, answered2, deskAlone},
		},
		"one desk was bridged at another time, and one outlasts the caller": {
			[]telnyxLeg{callerLeg(patient1, 90, 12), deskLeg(desk1, 5, 11, 90, 13), deskLeg(desk2, 5, 11, 200, 12)},
			[]string{answered1, deskAlone, deskAlone},
		},
		"a desk rings out, and an unknown number answers": {
			[]telnyxLeg{callerLeg(patient1, 90, 6, 30), deskLeg(desk1, 5, 0, 20, 6).endedBy("timeout"), deskLeg(mobile, 22, 29, 90, 30)},
			[]string{answered1, "internal " + northLine + " missed", "outbound " + northLine + " answered"},
		},
		"the desk is another site's line, where nobody answers": {
			[]telnyxLeg{
				callerLeg(patient1, 40, 7), deskLeg(southLine, 5, 6, 40, 7),
				{"there", northLine, southLine, 5.2, 6, 40, nil, true, "normal_clearing"},
				{"there", southLine, desk2, 10, 0, 40, nil, false, "originator_cancel"},
			},
			[]string{"inbound " + patient1 + " abandoned"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newClinic(t, "telnyx")
			const orders = 3
			startOf := func(n int) time.Time { return midnight.Add(time.Duration(2*n+2) * time.Hour) }
			expect := func(when string) {
				for n := range orders {
					if diff := cmp.Diff(tt.want, c.callsFrom(startOf(n))); diff != "" {
						t.Errorf("order %d, %s (-want +got):\n%s", n, when, diff)
					}
				}
			}
			for n := range orders {
				bodies := bodiesOf(tt.legs, startOf(n))
				if n == 1 {
					slices.Reverse(bodies)
				} else if n > 1 {
					rand.New(rand.NewPCG(uint64(n), 0)).Shuffle(len(bodies), func(i, j int) { bodies[i], bodies[j] = bodies[j], bodies[i] })
				}
				for _, body := range bodies {
					c.post(body)
					c.Settle()
				}
			}
			expect("by webhooks")
			c.Requeue()
			expect("after a replay")
		})
	}
}

func TestOrdinaryBridgesAreNeverSearchedAround(t *testing.T) {
	t.Parallel()
	c := newClinic(t, "telnyx")
	start := midnight.Add(time.Hour)
	caller, desk := callerLeg(patient1, 90, 12).bodies(start), deskLeg(desk1, 5, 11, 90, 12).in(patient1).bodies(start)
	// The caller's bridge comes before any word of the desk.
	for _, body := range slices.Concat(caller[:3], desk, caller[3:], deskLeg(patient2, 5, 11, 90, 12).bodies(start)) {
		c.post(body)
		c.Settle()
	}
	if rows, calls := c.linksAndWatches(), c.callsFrom(start); rows > 0 || len(calls) != 2 {
		t.Errorf("%q left %d links and watches", calls, rows)
	}
}

func TestANumberIsJoinedOnceItIsMappedAndReplayed(t *testing.T) {
	t.Parallel()
	c := newClinic(t, "telnyx")
	for _, body := range bodiesOf([]telnyxLeg{callerLeg(patient1, 90, 12), deskLeg(mobile, 5, 11, 90, 12)}, midnight) {
		c.post(body)
	}
	c.Settle()
	before := c.callsFrom(midnight)

	directory, err := c.Directory(t.Context())
	c.must(err)
	north, _ := directory.SiteBySlug("north")
	c.Change(func(e *practice.Editor) error {
		return e.Map(t.Context(), north.ID, call.Place{Kind: call.PlaceNumber, Value: mobile}, nil)
	})
	c.must(c.Workers().DrainRefolds(t.Context()))
	c.Requeue()
	if after := c.callsFrom(midnight); len(before) != 2 || !slices.Equal(after, []string{"inbound " + patient1 + " answered " + mobile}) {
		t.Fatalf("%q, and then %q", before, after)
	}

	directory, err = c.Directory(t.Context())
	c.must(err)
	story, err := report.NewReader(c.Pool, c.Config.Now).Detail(t.Context(), c.Calls()[0].Call, directory)
	c.must(err)
	if !slices.ContainsFunc(story.Timeline, func(s report.Step) bool { return s.Text == "Answered by Phone ending 0177" && s.EventID != 0 }) {
		t.Errorf("the timeline is %+v", story.Timeline)
	}
}
