package worker

import (
	"strings"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/ingestdb"
	"callvault/internal/practice"
)

// callRows lays calls out by column. An id with no call is one whose facts no longer describe any.
func callRows(ids []uuid.UUID, calls map[uuid.UUID]call.Call, directory *practice.Directory) ingestdb.CallsWriteParams {
	var p ingestdb.CallsWriteParams
	for _, id := range ids {
		c, ok := calls[id]
		if !ok {
			p.Gone = append(p.Gone, id)
			continue
		}
		places := make([]string, len(c.Places))
		for i, place := range c.Places {
			places[i] = place.String()
		}
		p.Ids = append(p.Ids, id)
		p.SourceIds = append(p.SourceIds, c.SourceID)
		p.ProviderCallIds = append(p.ProviderCallIds, c.ProviderCallID)
		p.SiteIds = append(p.SiteIds, c.SiteID)
		p.FormerSiteIds = append(p.FormerSiteIds, directory.FormerSite(c))
		p.Queues = append(p.Queues, c.Queue)
		p.Directions = append(p.Directions, string(c.Direction))
		p.Froms = append(p.Froms, c.From)
		p.Tos = append(p.Tos, c.To)
		p.States = append(p.States, string(c.State))
		p.Outcomes = append(p.Outcomes, string(c.Outcome))
		p.Inferreds = append(p.Inferreds, c.Inferred)
		p.Agents = append(p.Agents, c.Agent)
		p.StartedAts = append(p.StartedAts, c.StartedAt)
		p.WaitingSinces = append(p.WaitingSinces, c.WaitingSince)
		p.AnsweredAts = append(p.AnsweredAts, c.AnsweredAt)
		p.EndedAts = append(p.EndedAts, c.EndedAt)
		p.ExpiresAts = append(p.ExpiresAts, c.ExpiresAt)
		p.Waits = append(p.Waits, orNull(c.WaitS))
		p.Talks = append(p.Talks, orNull(c.TalkS))
		p.Totals = append(p.Totals, orNull(c.TotalS))
		p.Settleds = append(p.Settleds, c.Settled)
		p.Recovereds = append(p.Recovereds, c.Recovered)
		p.Blockeds = append(p.Blockeds, c.Blocked)
		p.Strandeds = append(p.Strandeds, c.Stranded)
		p.Machines = append(p.Machines, c.Machine)
		p.Places = append(p.Places, strings.Join(places, "\n"))
	}
	return p
}

func orNull(seconds *int32) int32 {
	if seconds == nil {
		return -1
	}
	return *seconds
}
