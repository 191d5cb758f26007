package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// processorTime is what each process of a run has used so far. Other work on the machine moves it far less than a rate.
type processorTime map[runProcess]time.Duration

type runProcess struct {
	id   int
	part string // the sender, the contender, or PostgreSQL with the pool that it serves
}

func (s *target) processorTime(ctx context.Context) (processorTime, error) {
	spent := processorTime{}
	add := func(p runProcess) { spent[p] = timeUsedBy(p.id) }
	add(runProcess{os.Getpid(), "sender"})
	add(runProcess{s.cmd.Process.Pid, "Go"})
	rows, _ := s.db.Query(ctx, `SELECT pid, trim('PostgreSQL ' || coalesce(substring(application_name FROM 'callvault (.*)'), '')) FROM pg_stat_activity`)
	var backend runProcess
	_, err := pgx.ForEachRow(rows, []any{&backend.id, &backend.part}, func() error {
		add(backend)
		return nil
	})
	return spent, err
}

// timeUsedBy is 0 on a system without /proc.
func timeUsedBy(pid int) time.Duration {
	const tick, user, system = 10 * time.Millisecond, 11, 12
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) <= system {
		return 0
	}
	inUser, _ := strconv.Atoi(fields[user])
	inSystem, _ := strconv.Atoi(fields[system])
	return time.Duration(inUser+inSystem) * tick
}

func (t processorTime) perEvent(before processorTime, events int) string {
	byPart := map[string]time.Duration{}
	for p, spent := range t {
		byPart[p.part] += max(spent-before[p], 0)
	}
	var parts []string
	for _, part := range slices.Sorted(maps.Keys(byPart)) {
		if each := byPart[part].Microseconds() / int64(max(events, 1)); each > 0 {
			parts = append(parts, fmt.Sprint(part, " ", each))
		}
	}
	return "µs an event: " + strings.Join(parts, ", ")
}
