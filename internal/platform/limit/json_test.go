package limit_test

import (
	"fmt"
	"strings"
	"testing"

	"callvault/internal/platform/limit"
	"callvault/internal/platform/refusal"
)

func TestJSONPassesUpToEachLimitAndNotBeyond(t *testing.T) {
	for want, tc := range map[string]struct {
		most int
		of   func(n int) string
	}{
		"100 deep":      {limit.MaxNesting, func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }},
		"10,000 fields": {limit.MaxFields, func(n int) string { return `{"a":{"b":1}` + strings.Repeat(`,"a":1`, n-1) + "}" }},
		"100,000 items": {limit.MaxItems, func(n int) string { return ` {"a":[{}],"b":[{}` + strings.Repeat(",{}", n-2) + "]}" }},
	} {
		if err := limit.CheckJSON([]byte(tc.of(tc.most))); err != nil {
			t.Errorf("at %s: %v", want, err)
		}
		if err := limit.CheckJSON([]byte(tc.of(tc.most + 1))); !refusal.Is(err, refusal.KindTooLarge) || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("past %s: %v", want, err)
		}
	}
}

func TestTextIsNotTakenForStructure(t *testing.T) {
	brackets := strings.Repeat("[", 2*limit.MaxNesting)
	for _, text := range []string{"", "Note=" + brackets, `{"a":"\"` + brackets + `"}`, `["\\","` + brackets + `"]`, `[]]]],:"\`} {
		if err := limit.CheckJSON([]byte(text)); err != nil {
			t.Errorf("%.20q: %v", text, err)
		}
	}
}
