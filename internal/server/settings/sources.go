package settings

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/trust"
	"callvault/internal/platform/secret"
	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/provider/providers"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/internal/server/settings/setup"
	"callvault/internal/vault"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

// storedSources reads the database and not the cache, which may be a second behind another instance.
func (h *Handlers) storedSources(ctx context.Context) ([]source.Source, error) {
	return h.SourceRegistry.List(ctx, h.DB)
}

func sourceInPath(r *http.Request, sources []source.Source) (source.Source, error) {
	i := slices.IndexFunc(sources, func(src source.Source) bool { return src.Name == r.PathValue("source") })
	if i < 0 {
		return source.Source{}, server.ErrNotFound
	}
	return sources[i], nil
}

func (h *Handlers) storedSource(r *http.Request) (source.Source, error) {
	sources, err := h.storedSources(r.Context())
	if err != nil {
		return source.Source{}, err
	}
	return sourceInPath(r, sources)
}

// sourceWarnings is what stands in the way of any source.
func (h *Handlers) sourceWarnings(ctx context.Context, sources ...source.Source) (warnings pages.SourceWarnings) {
	if len(sources) == 0 {
		warnings.Address = setup.AddressFault(h.PublicURL)
	}
	for _, src := range sources {
		// A source that is polled has no use for the address.
		if src.HasWebhooks() && warnings.Address == "" {
			warnings.Address = setup.AddressFaultFor(src.Provider.Info(), h.PublicURL)
		}
	}
	// A database that fails is for the page's other reads to report.
	if locked, ok := errors.AsType[*secret.LockedError](h.SourceRegistry.Keyring.Check(ctx, h.DB)); ok {
		warnings.KeyFault, warnings.KeyPath = format.Sentence(locked.Cause.Error()+", which locks "+locked.What()), h.SourceRegistry.Keyring.Path()
	}
	return warnings
}

func (h *Handlers) drawSources(f *server.Form, refused error) error {
	frame, err := h.frame(f, "Sources", refused)
	if err != nil {
		return err
	}
	sources, err := h.storedSources(f.Context())
	if err != nil {
		return err
	}
	view := pages.SourcesView{SetupFrame: frame, Warnings: h.sourceWarnings(f.Context(), sources...)}
	view.Providers = providers.Where(func(p provider.Info) bool { return h.SourceRegistry.Providers[p.Name] != nil })
	if view.Simulated, err = h.offersRemoval(f.R); err != nil {
		return err
	}
	for _, src := range sources {
		arrivals, _, err := h.arrivals(f.Context(), src)
		if err != nil {
			return err
		}
		var sites []string
		for _, id := range h.Practice.Current().SourceSites(src.ID) {
			sites = append(sites, h.Practice.Current().Site(id).Name)
		}
		view.Sources = append(view.Sources, pages.SourceRow{
			Name: src.Name, Provider: src.Provider.Info(), Sites: strings.Join(sites, ", "), Reconciled: src.Reconciled(), Locked: src.Locked != nil, Badge: arrivals.Badge,
		})
	}
	return f.Render(pages.Sources(view))
}

// drawSource shows a source, with what came of one of its forms.
func (h *Handlers) drawSource(f *server.Form, refused error) error {
	src, err := h.storedSource(f.R)
	if err != nil {
		return err
	}
	return h.drawSourceWith(f, src, refused, "")
}

func (h *Handlers) drawSourceWith(f *server.Form, src source.Source, refused error, newSecret string) error {
	frame, err := h.frame(f, src.Name, refused)
	if err != nil {
		return err
	}
	frame.Result.Error = pages.InFormWords(src.Provider.Info(), frame.Result.Error)
	view := pages.SourceView{
		SetupFrame: frame, Name: src.Name, Provider: src.Provider.Info(), Warnings: h.sourceWarnings(f.Context(), src),
		URL: src.HookURL(h.PublicURL.String()), Revision: h.Practice.Current().Revision, NewSecret: newSecret,
		Locked: src.Locked != nil, Secrets: len(src.Credentials.Secrets), Reconciled: src.Reconciled(),
		Form: pages.SourceForm{URL: src.Credentials.API.URL, Account: src.Credentials.API.Account, User: src.Credentials.API.User},
	}
	if f.R.PostForm.Has("api-url") {
		view.Form = typedSourceForm(f)
	}
	directory := h.Practice.Current()
	view.Form.Sites = servedSites(directory, func(site practice.Site) bool { return slices.Contains(directory.SourceSites(src.ID), site.ID) })
	if view.RemovalNote, err = trust.RemovalNote(f.Context(), h.DB, directory, h.Sources.Current(), src); err != nil {
		return err
	}
	var newest vault.Event
	if view.Arrivals, newest, err = h.arrivals(f.Context(), src); err != nil {
		return err
	}
	view.Signer = signerOf(src, newest)
	return f.Render(pages.Source(view))
}

func servedSites(directory *practice.Directory, served func(practice.Site) bool) (sites []templates.SiteTick) {
	for _, site := range directory.AllSites() {
		// Left out, a closed site would be dropped by saving, and the one that remains would get its callers.
		if !site.Closed() || served(site) {
			sites = append(sites, templates.SiteTick{Slug: site.Slug, Name: site.Label(), Ticked: served(site)})
		}
	}
	return sites
}

func (h *Handlers) arrivalsPart(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	src, err := h.storedSource(r)
	if err != nil {
		return err
	}
	view, newest, err := h.arrivals(r.Context(), src)
	if err != nil {
		return err
	}
	return server.Render(w, r, http.StatusOK, pages.ArrivalsUpdate(view, len(src.Credentials.Secrets), signerOf(src, newest)))
}

func signerOf(src source.Source, newest vault.Event) int {
	if newest.URL == "" { // There is none, or it has been pruned.
		return -1
	}
	return src.SignerOf(newest)
}

// arrivals says what has come from a source, and returns its newest webhook if it has one.
func (h *Handlers) arrivals(ctx context.Context, src source.Source) (v pages.ArrivalsView, newest vault.Event, err error) {
	if newest, err = vault.NewestWebhook(ctx, h.DB, src.ID); err != nil {
		return v, newest, err
	}
	calls, err := setup.NewestCalls(ctx, h.DB, src.ID, h.Now())
	if err != nil {
		return v, newest, err
	}
	directory, custody := h.Practice.Current(), src.Provider.Info().CustodyOnly
	delivered := "The latest delivery was verified and stored on " + format.Minute(newest.ReceivedAt, directory.Unassigned()) + "."
	say := func(badge string, tone templates.Tone, title, detail string) {
		v = pages.ArrivalsView{Badge: templates.Badge{Text: badge, Tone: tone}, Title: title, Detail: detail}
	}
	switch {
	case src.Locked != nil:
		say("Locked", templates.Bad, "Nothing can be taken in", "Its secrets cannot be read, so every delivery is turned away.")
		return v, newest, nil //nolint:nilerr // Being locked is what the page shows.
	case len(calls) > 0 && calls[0].SiteID == call.Unassigned:
		say("No site", templates.Warn, "A call has arrived, but matches no site", "It began on "+format.Minute(calls[0].StartedAt, directory.Unassigned())+", and is kept under Unassigned.")
		v.LinkText, v.LinkURL = "Give it a site", string(templates.TabNumbers)
	case len(calls) > 0:
		site := directory.Site(calls[0].SiteID)
		say("Receiving", templates.Good, "Calls are arriving", "The latest began on "+format.Minute(calls[0].StartedAt, site)+", at "+site.Name+".")
		v.LinkText, v.LinkURL = "Open the board", "/"
	case newest.ID != 0 && custody:
		say("Receiving", templates.Good, "Events are arriving", delivered)
	case newest.ID != 0:
		say("No new call", templates.Busy, "Deliveries have arrived, but no new call", delivered+" A call counts here if it began in the last week, after the source was added.")
	case custody:
		say("Waiting", templates.Busy, "Waiting for the first event", "Paste the address below at the sender, and send a test event.")
	default:
		say("Waiting", templates.Busy, "Waiting for your first call", "Once the provider is set up as described below, ring one of the practice’s numbers.")
	}
	v.HasCalls = len(calls) > 0
	if newest.URL != "" {
		if reading, _ := provider.Read(src.Provider, newest); len(reading.Notes) > 0 { // A worker reports what cannot be read.
			v.Troubles = append(v.Troubles, templates.Definition{Term: "Not all of the latest delivery could be used.", Meaning: reading.Notes[0]})
		}
	}
	for _, reason := range h.Trust.Current().Reasons {
		trouble := templates.Definition{Term: reason.Message, Meaning: reason.Remedy}
		if reason.SourceID == src.ID && !slices.Contains(v.Troubles, trouble) {
			v.Troubles, v.Badge = append(v.Troubles, trouble), templates.Badge{Text: "Needs attention", Tone: templates.Warn}
		}
	}
	return v, newest, nil
}
