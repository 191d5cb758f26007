package calls

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"callvault/internal/insight/report"
	"callvault/internal/practice"
	"callvault/web/templates"
)

// What the filters call the calls that have no queue, and no agent.
const noQueue, noPerson = "No queue", "No person named"

// listNames names the queues and staff that one page of calls shows or offers.
type listNames struct{ queues, staff seenNames }

type seenNames struct {
	practice.Names
	ids []string
}

func (h *Handlers) listNames(ctx context.Context, q listQuery, directory *practice.Directory, shown []report.Record) (listNames, error) {
	queues, agents, err := h.Reports.Names(ctx, q.Range)
	return namesAmong(directory, queues, agents, shown), err
}

func namesAmong(directory *practice.Directory, queues, agents []string, shown []report.Record) listNames {
	for _, c := range shown {
		queues, agents = append(queues, c.Queue), append(agents, c.Agent)
	}
	return listNames{
		queues: seenNames{directory.Names(practice.QueueNames).Among(queues), queues},
		staff:  seenNames{directory.Names(practice.StaffNames).Among(agents), agents},
	}
}

// choice offers each group once, by name. The chosen one is offered even if no recent call has it.
func (n seenNames) choice(chosen, none string) templates.Choice {
	keys := []string{chosen}
	for _, id := range n.ids {
		keys = append(keys, n.Key(id))
	}
	slices.Sort(keys)
	var groups []templates.Option
	for _, key := range slices.Compact(keys) {
		if key != "" && key != report.Unnamed {
			groups = append(groups, templates.Option{Value: key, Label: n.Label(key)})
		}
	}
	slices.SortStableFunc(groups, func(a, b templates.Option) int {
		return cmp.Compare(strings.ToLower(a.Label), strings.ToLower(b.Label))
	})
	return templates.Choice{Chosen: chosen, Options: slices.Concat([]templates.Option{{Label: "Any"}}, groups, []templates.Option{{Value: report.Unnamed, Label: none}})}
}
