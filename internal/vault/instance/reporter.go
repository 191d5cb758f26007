package instance

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"time"

	"callvault/internal/platform/disk"
	"callvault/internal/platform/postgres"
	"callvault/internal/vault"
	"callvault/internal/vault/vaultdb"
)

const reportEvery = 2 * time.Second

var idForm = regexp.MustCompile(`^[a-z2-7]{10}$`)

// Reporter writes this instance's reports.
type Reporter struct {
	ID string

	host, folder, holder string
	q                    postgres.Querier

	mu     sync.Mutex
	stored bool // the id is in the data folder
	sent   Report
	sentAt time.Time
}

// NewReporter returns the reporter for a data folder. holder names this process.
func NewReporter(q postgres.Querier, dataDir, holder string) *Reporter {
	r := &Reporter{q: q, holder: holder, folder: dataDir}
	if folder, err := filepath.Abs(dataDir); err == nil {
		r.folder = folder
	}
	r.host, _ = os.Hostname() // It is only for people to read.
	text, _ := os.ReadFile(r.idPath())
	r.ID = strings.TrimSpace(string(text))
	if r.stored = idForm.MatchString(r.ID); !r.stored {
		r.ID = strings.ToLower(rand.Text()[:10])
	}
	return r
}

const idFile = "instance"

func (r *Reporter) idPath() string { return filepath.Join(r.folder, idFile) }

// HasRunIn reports whether a server has ever used a data folder.
func HasRunIn(dataDir string) bool {
	_, err := os.Stat(filepath.Join(dataDir, idFile))
	return err == nil
}

// Send stores the report if it differs from the last, or that is getting old.
// It returns whether an admin has confirmed the reported leap of the clock.
func (r *Reporter) Send(ctx context.Context, read func() Report) (sent Report, clockConfirmed bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// Read under the lock, so that an older report never replaces a newer.
	report := read()
	if time.Since(r.sentAt) < reportEvery && reflect.DeepEqual(report, r.sent) {
		return report, false, nil
	}
	// A folder that cannot be written must not silence the report that says so.
	var idErr error
	if !r.stored {
		if idErr = disk.Replace(r.idPath(), []byte(r.ID+"\n")); idErr != nil {
			idErr = fmt.Errorf("keep this instance's id in the data folder: %w", idErr)
		}
		r.stored = idErr == nil
	}
	if clockConfirmed, err = r.write(ctx, report, false); err == nil {
		r.sent, r.sentAt = report, time.Now()
	}
	return report, clockConfirmed, errors.Join(err, idErr)
}

// Leave records a clean stop. Call it once no more webhooks can be taken.
func (r *Reporter) Leave(ctx context.Context, report Report) error {
	if report.Spooled > 0 || report.Unreadable != "" {
		_, err := r.write(ctx, report, true)
		return err
	}
	if err := vaultdb.New(r.q).InstanceLeave(ctx, vaultdb.InstanceLeaveParams{ID: r.ID, Holder: r.holder}); err != nil {
		return fmt.Errorf("record a clean stop: %w", err)
	}
	return nil
}

func (r *Reporter) write(ctx context.Context, report Report, stopped bool) (clockConfirmed bool, err error) {
	const most = 400
	clockConfirmed, err = vaultdb.New(r.q).InstanceReport(ctx, vaultdb.InstanceReportParams{
		ID: r.ID, Holder: r.holder, Host: vault.CleanText(r.host, most), Folder: vault.CleanText(r.folder, most), Stopped: stopped,
		Spooled: report.Spooled, Spooling: report.Spooling, Refusing: report.Refusing,
		Unreadable: vault.CleanText(report.Unreadable, most), Unproven: vault.CleanText(report.Unproven, most),
		ClockLeapMs: report.ClockLeap.Milliseconds(), LockedSources: report.LockedSources,
	})
	if err != nil {
		return false, fmt.Errorf("report to the other instances: %w", err)
	}
	return clockConfirmed, nil
}
