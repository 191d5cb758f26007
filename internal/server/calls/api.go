package calls

import (
	"net/http"
	"slices"

	"github.com/google/uuid"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/internal/practice/patient"
	"callvault/internal/server"
)

type callJSON struct {
	ID             uuid.UUID      `json:"id"`
	Source         string         `json:"source"`
	ProviderCallID *string        `json:"provider_call_id"`
	Site           *string        `json:"site"`
	Queue          *string        `json:"queue"`
	Direction      call.Direction `json:"direction"`
	From           *string        `json:"from"`
	To             *string        `json:"to"`
	State          call.State     `json:"state"`
	Outcome        *call.Outcome  `json:"outcome"`
	Inferred       bool           `json:"inferred"`
	Agent          *string        `json:"agent"`
	StartedAt      *string        `json:"started_at"`
	AnsweredAt     *string        `json:"answered_at"`
	EndedAt        *string        `json:"ended_at"`
	WaitS          *int32         `json:"wait_s"`
	TalkS          *int32         `json:"talk_s"`
	TotalS         *int32         `json:"total_s"`
	Settled        bool           `json:"settled"`
	Recovered      bool           `json:"recovered"`
	AgentName      *string        `json:"agent_name"`
	QueueName      *string        `json:"queue_name"`
	Patients       []string       `json:"patients"`
}

type callsJSON struct {
	Calls []callJSON `json:"calls"`
	Next  *string    `json:"next"`
}

func newCallJSON(c report.Record, directory *practice.Directory) callJSON {
	return callJSON{
		ID: c.ID, Source: c.Source, ProviderCallID: server.NullText(c.ProviderCallID),
		Site: server.NullText(directory.Site(c.SiteID).Slug), Queue: server.NullText(c.Queue),
		Direction: c.Direction, From: server.NullText(c.From), To: server.NullText(c.To),
		State: c.State, Outcome: server.NullText(c.Outcome), Inferred: c.Inferred, Agent: server.NullText(c.Agent),
		StartedAt: server.NullTime(c.StartedAt), AnsweredAt: server.NullTime(c.AnsweredAt), EndedAt: server.NullTime(c.EndedAt),
		WaitS: c.WaitS, TalkS: c.TalkS, TotalS: c.TotalS,
		Settled: c.Settled, Recovered: c.Recovered, Patients: patient.Names(c.Patients),
		AgentName: server.NullText(directory.StaffName(c.Agent)), QueueName: server.NullText(directory.QueueName(c.Queue)),
	}
}

func (h *Handlers) apiList(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	params, directory, err := h.ReadAPIRequest(r, slices.Concat(server.CallFilterParams, []string{"limit", "cursor"})...)
	if err != nil {
		return err
	}
	if err := takeNumberHeader(r, params); err != nil {
		return err
	}
	filter, err := readFilter(params, directory, v)
	if err != nil {
		return err
	}
	auditCallerWeek(r, filter)
	limit, err := params.Limit()
	if err != nil {
		return err
	}
	cursor, err := report.ParseCursor(params.Get("cursor"))
	if err != nil {
		return server.ErrBadCursor
	}
	page, err := h.Reports.Calls(r.Context(), filter, cursor, limit)
	if err != nil {
		return err
	}
	reply := callsJSON{Calls: make([]callJSON, len(page.Calls)), Next: server.NullText(page.Next.String())}
	for i, c := range page.Calls {
		reply.Calls[i] = newCallJSON(c, directory)
	}
	return server.SendJSON(w, http.StatusOK, reply)
}

func (h *Handlers) apiCall(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	id, err := uuid.Parse(r.PathValue("id"))
	if err != nil {
		return server.BadParam("id", "give a call's `id`; to search by the provider's, use ?provider_call_id=")
	}
	if _, err := server.ReadAPIParams(r); err != nil {
		return err
	}
	c, directory, err := h.callOfCaller(r.Context(), v, id, r.Header.Get(numberHeader))
	if err != nil {
		return err
	}
	if c.Patients, err = h.Reports.PatientsOf(r.Context(), v.Scope, c.Call); err != nil {
		return err
	}
	return server.SendJSON(w, http.StatusOK, newCallJSON(c, directory))
}
