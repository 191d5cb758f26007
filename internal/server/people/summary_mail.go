package people

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/outbound/digest"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/people"
)

const (
	summaryHourDefault = 7
	summariesListed    = 8
)

func (h *Handlers) summaryPage(f *form, user auth.Account) error {
	if f.Sent {
		var chosen []digest.Schedule
		var words []string
		for _, p := range digest.Periods {
			if f.Value(string(p)) != "" && f.Value("action") != "off" {
				chosen = append(chosen, digest.Schedule{Period: p, Day: f.choice(string(p) + "_day"), Hour: f.choice(string(p) + "_hour")})
			}
		}
		err := h.Digests.Choose(f.Context(), user.ID, chosen)
		if err == nil {
			for _, s := range chosen {
				words = append(words, s.String())
			}
			server.AuditDetail(f.R, cmp.Or(strings.Join(words, "; "), "off"))
			if len(chosen) == 0 {
				return f.Finish(digest.SettingsPath, "unmailed")
			}
			return f.Finish(digest.SettingsPath, "mailed")
		}
		if err := f.refuse(err); err != nil {
			return err
		}
	}
	return h.drawSummaryMail(f, user)
}

// choice is a number from a list, or -1, which no list has.
func (f *form) choice(name string) int {
	n, err := strconv.Atoi(f.Value(name))
	if err != nil {
		return -1
	}
	return n
}

func (h *Handlers) summarySend(f *form, user auth.Account) error {
	if f.Sent {
		var d digest.Delivery
		p, err := digest.ParsePeriod(f.Value("period"))
		if err == nil {
			d, err = h.Digests.SendNow(f.Context(), digest.NewReader(user, f.Directory), p)
		}
		if err == nil {
			server.AuditDetail(f.R, fmt.Sprintf("%s: %s", d.Dates, d.State))
			if d.State == digest.Sent {
				return f.Finish(digest.SettingsPath, "sent")
			}
			f.Result.Error = format.DigestTrouble(d, f.Viewer.Role)
		} else if !f.Refuse("Not sent", err) {
			return err
		}
	}
	return h.drawSummaryMail(f, user)
}

func (h *Handlers) summaryPreview(f *form, user auth.Account) error {
	p, err := digest.ParsePeriod(cmp.Or(f.R.Form.Get("period"), string(digest.Week)))
	if err != nil {
		return err
	}
	letter, err := h.Digests.Preview(f.Context(), digest.NewReader(user, f.Directory), p)
	if err != nil {
		return err
	}
	// An e-mail can have only inline styles. Nothing else is allowed it.
	f.W.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'")
	f.W.Header().Set("Content-Type", "text/html; charset=utf-8")
	f.W.WriteHeader(http.StatusOK)
	_, _ = io.WriteString(f.W, letter.HTML) // It fails only for a browser that has gone.
	return nil
}

func (h *Handlers) drawSummaryMail(f *form, user auth.Account) error {
	view, err := h.summaryMailView(f, user)
	if err != nil {
		return err
	}
	view.Frame, view.Result = h.PageFrame(f.Viewer, "", "Summary by e-mail"), f.Result
	return f.Render(pages.SummaryMail(*view))
}

// summaryMailView is nil for someone who may not read reports.
func (h *Handlers) summaryMailView(f *form, user auth.Account) (*pages.SummaryMailView, error) {
	if !f.Viewer.Role.AtLeast(auth.Manager) {
		return nil, nil
	}
	sub, hasServer, err := h.Digests.Subscription(f.Context(), digest.NewReader(user, f.Directory))
	if err != nil {
		return nil, err
	}
	view := &pages.SummaryMailView{
		Email: user.Name, Admin: f.Viewer.Role == auth.Admin, HasServer: hasServer, HasSites: sub.Eligible(), Clock: sub.Home().Name,
	}
	if d, troubled := sub.Trouble(); troubled {
		view.Trouble = format.DigestTrouble(d, f.Viewer.Role)
	}
	for _, p := range digest.Periods {
		s := digest.Schedule{Period: p, Day: 1, Hour: summaryHourDefault}
		i := slices.IndexFunc(sub.Schedules, func(s digest.Schedule) bool { return s.Period == p })
		if i >= 0 {
			s = sub.Schedules[i]
			view.Chosen = append(view.Chosen, s.String())
		}
		fields := scheduleFields(s)
		if fields.On = i >= 0; fields.On && hasServer && view.HasSites {
			fields.Next = sub.Next[p].Format("Monday 2 January at 15:04")
		}
		view.Schedules = append(view.Schedules, fields)
	}
	for _, d := range sub.Deliveries[:min(len(sub.Deliveries), summariesListed)] {
		view.Recent = append(view.Recent, pages.SentSummary{At: f.When(d.TriedAt), Dates: d.Dates.String(), Asked: d.Asked(), State: format.DigestBadges[d.State]})
	}
	return view, nil
}

func scheduleFields(s digest.Schedule) pages.ScheduleFields {
	fields := pages.ScheduleFields{
		Period: string(s.Period), Title: s.Period.Adjective(),
		Day: templates.Choice{Chosen: strconv.Itoa(s.Day)}, Hour: templates.Choice{Chosen: strconv.Itoa(s.Hour)},
	}
	for s.Day = 1; s.Day <= s.Period.Days(); s.Day++ {
		fields.Day.Options = append(fields.Day.Options, templates.Option{Value: strconv.Itoa(s.Day), Label: strings.TrimPrefix(s.DayName(), "the ")})
	}
	for hour := range 24 {
		fields.Hour.Options = append(fields.Hour.Options, templates.Option{Value: strconv.Itoa(hour), Label: fmt.Sprintf("%02d:00", hour)})
	}
	return fields
}
