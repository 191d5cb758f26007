package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// conditions says what the figures were measured on.
func (b *bench) conditions() string {
	return fmt.Sprintf("%d cores (%s), %.0f GB of memory, %s/%s, %s, PostgreSQL %s. An 8 kB write and fsync take %s. "+
		"Sender, contender and PostgreSQL share the machine. Medians of %d; runs at full speed send for %v. Command: `%s`.",
		runtime.NumCPU(), cmp.Or(procField("/proc/cpuinfo", "model name"), "model unknown"), procBytes("/proc/meminfo", "MemTotal")/1e9,
		runtime.GOOS, runtime.GOARCH, runtime.Version(), b.postgres, fsyncTime(b.folder), b.runs, b.length, command())
}

func command() string {
	if len(os.Args) == 1 {
		return "make bench"
	}
	return fmt.Sprintf("make bench BENCH=%q", strings.Join(os.Args[1:], " "))
}

// fsyncTime matters to every ratio: the slower the disk, the more a shared commit saves.
func fsyncTime(folder string) string {
	file, err := os.Create(filepath.Join(folder, "fsync"))
	if err != nil {
		return "an unknown time"
	}
	defer func() { _ = file.Close() }()
	took := make([]time.Duration, 101)
	for i := range took {
		began := time.Now()
		if _, err := file.WriteAt(make([]byte, 8<<10), 0); err != nil || file.Sync() != nil {
			return "an unknown time"
		}
		took[i] = time.Since(began)
	}
	return fmt.Sprintf("%.2f ms", percentile(took, 50).Seconds()*1000)
}

func inMemory(folder string) bool {
	const tmpfs = 0x01021994
	var fs syscall.Statfs_t
	return syscall.Statfs(folder, &fs) == nil && fs.Type == tmpfs
}

func freeBytes(folder string) uint64 {
	var fs syscall.Statfs_t
	if syscall.Statfs(folder, &fs) != nil {
		return 0
	}
	return fs.Bavail * uint64(fs.Bsize)
}

// peakMemory is the most that the process has had resident, in bytes, or 0 on a system without /proc.
func (p *process) peakMemory() float64 {
	return procBytes(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid), "VmHWM")
}

// procField reads a "name: value" line, and is empty on a system without /proc.
func procField(path, name string) string {
	text, _ := os.ReadFile(path)
	for entry := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(entry, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func procBytes(path, name string) float64 {
	kB, _ := strconv.ParseFloat(strings.TrimSuffix(procField(path, name), " kB"), 64)
	return kB * 1024
}
