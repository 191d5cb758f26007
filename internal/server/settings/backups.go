package settings

import (
	"errors"
	"io/fs"
	"net/http"
	"strconv"

	"callvault/internal/platform/backup"
	"callvault/internal/platform/backup/nightly"
	"callvault/internal/platform/disk"
	"callvault/internal/platform/refusal"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

const (
	backupsPath = string(templates.TabBackups)
	// backupsShown keeps the page short when a year's are kept.
	backupsShown = 31
)

func (h *Handlers) drawBackups(f *server.Form, refused error) (err error) {
	var view pages.BackupsView
	if view.SetupFrame, err = h.frame(f, "Backups", refused); err != nil {
		return err
	}
	if h.Backups == nil {
		return f.Render(pages.NoBackups(view.SetupFrame))
	}
	status, err := nightly.ReadStatus(f.Context(), h.DB)
	if err != nil {
		return err
	}
	if view.Standing, err = h.BackupStanding(f.Context(), status, h.Backups.Keyring, f.Now); err != nil {
		return err
	}
	view.Folder, view.KeepDays, view.UsualFolder = status.Folder, strconv.Itoa(status.KeepDays), h.Backups.DefaultFolder()
	if f.R.PostForm.Has("days") {
		view.Folder, view.KeepDays = f.Typed("folder"), f.Typed("days")
	}
	files, err := h.Backups.Files(status.Settings)
	view.FilesIn, view.FileCount = h.Backups.Folder(status.Settings), len(files)
	view.Unlisted = err != nil && (status.Folder != "" || !errors.Is(err, fs.ErrNotExist))
	for _, file := range files[:min(len(files), backupsShown)] {
		view.Files = append(view.Files, pages.BackupRow{When: f.When(file.TakenAt), Name: file.Name, Size: disk.Size(file.Bytes)})
	}
	return f.Render(pages.Backups(view))
}

// backupsForm serves a form of the Backups page, which is drawn again if it is refused.
func (h *Handlers) backupsForm(done string, act func(*server.Form) error) server.Handler {
	return h.WithForm(func(f *server.Form) error {
		if h.Backups == nil {
			return h.drawBackups(f, errNoBackups)
		}
		if err := act(f); err != nil {
			return h.drawBackups(f, err)
		}
		return f.Finish(backupsPath, done)
	})
}

var (
	errNoBackups = refusal.Invalid("this server takes no backups")
	// The sheet opens every backup and every phone account, which is more than any token was made for.
	errSheetByToken = refusal.Invalid("the recovery sheet is for an administrator who has signed in, and not for a token")
)

func (h *Handlers) backupsChange(f *server.Form) error {
	err := h.Backups.Change(f.Context(), f.Trimmed("folder"), f.Trimmed("days"))
	if err == nil {
		server.AuditDetail(f.R, f.Trimmed("days")+" days, in "+h.Backups.Folder(nightly.Settings{Folder: f.Trimmed("folder")}))
	}
	return err
}

func (h *Handlers) backupAsk(f *server.Form) error { return h.Backups.Ask(f.Context()) }

func (h *Handlers) sheetConfirm(f *server.Form) error {
	return h.Backups.Confirm(f.Context(), f.Trimmed("proof"), f.Viewer.Name)
}

func (h *Handlers) identityRenew(f *server.Form) error {
	if _, byToken := server.BearerToken(f.R); byToken {
		return errSheetByToken
	}
	return h.Backups.Renew(f.Context())
}

// withSheet serves the recovery sheet, or else the Backups page with why there is none.
func (h *Handlers) withSheet(serve func(*server.Form, backup.Sheet) error) server.Handler {
	return h.WithForm(func(f *server.Form) error {
		if h.Backups == nil {
			return h.drawBackups(f, nil)
		}
		if _, byToken := server.BearerToken(f.R); byToken {
			return h.drawBackups(f, errSheetByToken)
		}
		sheet, err := h.Backups.Sheet(f.Context())
		if err != nil {
			return h.drawBackups(f, err)
		}
		return serve(f, sheet)
	})
}

func (h *Handlers) sheetPage(f *server.Form, sheet backup.Sheet) error {
	status, err := nightly.ReadStatus(f.Context(), h.DB)
	if err != nil {
		return err
	}
	return f.Render(pages.RecoverySheet(pages.SheetView{
		Frame:   h.PageFrame(f.Viewer, templates.SectionSettings, "Recovery sheet"),
		Address: h.PublicURL.String(), Made: f.Now.Format("2 January 2006"), Folder: h.Backups.Folder(status.Settings),
		KeyLine: sheet.KeyLine(), Identity: sheet.Identity,
	}))
}

func (h *Handlers) sheetDownload(f *server.Form, sheet backup.Sheet) error {
	f.W.Header().Set("Content-Disposition", `attachment; filename="callvault-recovery-sheet.txt"`)
	server.Send(f.W, http.StatusOK, "text/plain; charset=utf-8", []byte(sheet.Text(h.PublicURL.String(), f.Now)))
	return nil
}
