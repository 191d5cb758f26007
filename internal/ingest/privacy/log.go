package privacy

import (
	"context"
	"log/slog"

	"callvault/internal/call/phone"
)

// Masked returns a logger that hides phone numbers in the errors it is given. Our
// own errors quote none, but the database's and a provider's may.
func Masked(log *slog.Logger) *slog.Logger { return slog.New(masking{log.Handler()}) }

type masking struct{ slog.Handler }

func (m masking) Handle(ctx context.Context, r slog.Record) error {
	masked := slog.NewRecord(r.Time, r.Level, phone.Mask(r.Message), r.PC)
	r.Attrs(func(a slog.Attr) bool {
		if kind := a.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
			if text := phone.Mask(a.Value.String()); text != a.Value.String() {
				a.Value = slog.StringValue(text)
			}
		}
		masked.AddAttrs(a)
		return true
	})
	return m.Handler.Handle(ctx, masked)
}

func (m masking) WithAttrs(attrs []slog.Attr) slog.Handler {
	return masking{m.Handler.WithAttrs(attrs)}
}

func (m masking) WithGroup(name string) slog.Handler { return masking{m.Handler.WithGroup(name)} }
