package report

import (
	"encoding/json"
	"fmt"
	"strconv"
	"testing"
	"time"

	"callvault/internal/call"
	"callvault/internal/insight/insightdb"
)

// The time for each leg should stay about level as the call grows.
func BenchmarkTimeline(b *testing.B) {
	for _, legs := range []int{500, call.MaxLegs} {
		b.Run(fmt.Sprint(legs), func(b *testing.B) {
			var facts []call.Fact
			for n := range legs {
				f := call.Fact{Kind: call.Ringing, Role: call.Phone, Leg: strconv.Itoa(n), At: time.Unix(int64(1e9+2*n), 0)}
				ended := f
				ended.Kind, ended.Cause = call.Ended, call.RangOut
				facts = append(facts, f, ended)
			}
			encoded, err := json.Marshal(facts)
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if _, err := buildDetail(call.Call{}, []insightdb.CallFactsRow{{EventID: 1, Facts: encoded}}, extensions{}, nil); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*legs), "ns/leg")
		})
	}
}
