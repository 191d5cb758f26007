package inspector

import (
	"strings"
	"testing"
)

func TestJSONIsLaidOutOnlyWhileThatStaysSmall(t *testing.T) {
	nested := func(depth, values int) []byte {
		return []byte(strings.Repeat("[", depth) + strings.Repeat("1,", values) + "1" + strings.Repeat("]", depth))
	}
	if p := payloadOf("Body", nested(5, 1000), ""); p.Indented == nil {
		t.Error("an ordinary body was not laid out")
	}
	for _, depth := range []int{100, 499} {
		if p := payloadOf("Body", nested(depth, 30_000), ""); p.Indented != nil || p.Raw == nil {
			t.Errorf("%d bytes nested %d deep were laid out, or not shown at all", p.Size, depth)
		}
	}
}
