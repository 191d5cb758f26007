// Package imported is the built-in provider whose events are the rows of
// imported files. It verifies nothing, so it can have no webhook URL.
package imported

import (
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/calllog"
	"callvault/internal/vault"
)

// Name is that of the provider, and of the one source that it has.
const Name = "import"

// Row is one finished call, and the body of one event. Its JSON is a stored format.
type Row struct {
	// Provider is the id space of ProviderCallID, or Name if we cannot tell.
	Provider       string         `json:"provider"`
	ProviderCallID string         `json:"provider_call_id"`
	Site           string         `json:"site,omitempty"`
	Queue          string         `json:"queue,omitempty"`
	Direction      call.Direction `json:"direction"`
	From           string         `json:"from,omitempty"`
	To             string         `json:"to,omitempty"`
	Extension      string         `json:"extension,omitempty"`
	Rang           string         `json:"rang,omitempty"`
	Outcome        call.Outcome   `json:"outcome"`
	Inferred       bool           `json:"inferred,omitempty"`
	Agent          string         `json:"agent,omitempty"`
	StartedAt      time.Time      `json:"started_at"`
	AnsweredAt     time.Time      `json:"answered_at,omitzero"`
	EndedAt        time.Time      `json:"ended_at,omitzero"`
	WaitS          *int32         `json:"wait_s,omitempty"`
	TalkS          *int32         `json:"talk_s,omitempty"`
	TotalS         *int32         `json:"total_s,omitempty"`
	Settled        bool           `json:"settled,omitempty"`
	Recovered      bool           `json:"recovered,omitempty"`
	Blocked        bool           `json:"blocked,omitempty"`
	Stranded       bool           `json:"stranded,omitempty"`
	Machine        bool           `json:"machine,omitempty"`
	Stages         []call.Stage   `json:"stages,omitempty"`
}

// RowOf is a log's row as it is stored, but for its Provider.
func RowOf(l calllog.Row) Row {
	return Row{
		ProviderCallID: l.ProviderCallID, Site: l.Site, Queue: l.Queue, Direction: l.Direction, From: l.From, To: l.To,
		Extension: l.Extension, Rang: l.Rang, Outcome: l.Outcome, Inferred: l.Inferred, Agent: l.Agent,
		StartedAt: l.StartedAt.UTC(), AnsweredAt: l.AnsweredAt.UTC(), EndedAt: l.EndedAt.UTC(),
		WaitS: l.WaitS, TalkS: l.TalkS, TotalS: l.TotalS, Settled: l.Settled, Recovered: l.Recovered,
		Blocked: l.Blocked, Stranded: l.Stranded, Machine: l.Machine, Stages: l.Stages,
	}
}

// Fact is all that the row says.
func (r Row) Fact() call.Fact {
	return call.Fact{
		Call: r.ProviderCallID, Kind: call.Logged, At: r.StartedAt, Waited: r.WaitS, Lasted: r.TalkS,
		Outcome: r.Outcome, Inferred: r.Inferred, Direction: r.Direction, From: r.From, To: r.To,
		Agent: r.Agent, Extension: r.Extension, QueueName: r.Queue,
		Blocked: r.Blocked, Stranded: r.Stranded, Machine: r.Machine,
		Log: &call.Log{
			Provider: r.Provider, Site: r.Site, Rang: r.Rang, AnsweredAt: r.AnsweredAt, EndedAt: r.EndedAt,
			TotalS: r.TotalS, Settled: r.Settled, Recovered: r.Recovered, Stages: r.Stages,
		},
	}
}

// Parser implements provider.Parser.
type Parser struct{}

// Info implements provider.Parser.
func (Parser) Info() provider.Info {
	return provider.Info{Name: Name, Title: "Imported files", GlobalIDs: true}
}

// Parse implements provider.Parser.
func (Parser) Parse(e vault.Event) (provider.Parsed, error) {
	var r Row
	if json.Unmarshal(e.Body, &r) != nil || r.Provider == "" || r.StartedAt.IsZero() ||
		!slices.Contains(call.Outcomes, r.Outcome) || !slices.Contains(call.Directions, r.Direction) {
		return provider.Parsed{}, errors.New("it is not an imported call")
	}
	return provider.Parsed{Facts: []call.Fact{r.Fact()}}, nil
}
