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

// usage is what a run has cost so far. Other work on the machine moves it far less than it does a rate.
type usage struct {
	processes map[int]processUsage // by id
	wal       int64                // bytes
}

type processUsage struct {
	part      string // the sender, the contender, or PostgreSQL with the pool that it serves
	processor time.Duration
	diskRead  int64 // bytes
}

func (s *target) usage(ctx context.Context) (usage, error) {
	u := usage{processes: map[int]processUsage{}}
	add := func(pid int, part string) {
		read, _ := strconv.ParseInt(procField(fmt.Sprintf("/proc/%d/io", pid), "read_bytes"), 10, 64)
		u.processes[pid] = processUsage{part, processorTime(pid), read}
	}
	add(os.Getpid(), "sender")
	add(s.cmd.Process.Pid, "Go")
	rows, _ := s.db.Query(ctx, `SELECT pid, trim('PostgreSQL ' || coalesce(substring(application_name FROM 'callvault (.*)'), '')),
		(pg_current_wal_insert_lsn() - '0/0')::bigint FROM pg_stat_activity`)
	var pid int
	var part string
	_, err := pgx.ForEachRow(rows, []any{&pid, &part, &u.wal}, func() error {
		add(pid, part)
		return nil
	})
	return u, err
}

// processorTime is 0 on a system without /proc.
func processorTime(pid int) time.Duration {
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

func (u usage) processorSince(before usage) (all time.Duration) {
	for pid, p := range u.processes {
		all += max(p.processor-before.processes[pid].processor, 0)
	}
	return all
}

// perEvent words what each event has cost since an earlier reading.
func (u usage) perEvent(before usage, events int) string {
	n, read := int64(max(events, 1)), int64(0)
	byPart := map[string]time.Duration{}
	for pid, p := range u.processes {
		byPart[p.part] += max(p.processor-before.processes[pid].processor, 0)
		read += max(p.diskRead-before.processes[pid].diskRead, 0)
	}
	var parts []string
	for _, part := range slices.Sorted(maps.Keys(byPart)) {
		if each := byPart[part].Microseconds() / n; each > 0 {
			parts = append(parts, fmt.Sprint(part, " ", each))
		}
	}
	return fmt.Sprintf("each cost %s B of WAL, %s B read from disk, and in µs: %s", count((u.wal-before.wal)/n), count(read/n), strings.Join(parts, ", "))
}
