package board

import (
	"context"
	"time"

	"callvault/web/templates"
)

// owedPatience is how long a page waits for the first count. After that it opens with a dash.
const owedPatience = time.Second

// owedCounts is how many callers each site owes a call, as of one read. A site that is not in it is not known.
type owedCounts struct {
	bySite map[int32]int
	readAt time.Time
}

func (b *Board) readOwed(ctx context.Context) {
	if b.deps.Owed == nil {
		return
	}
	readCtx, cancel := context.WithTimeout(ctx, todayTimeout)
	defer cancel()
	bySite, err := b.deps.Owed(readCtx, b.deps.Sites())
	if err != nil {
		if ctx.Err() == nil && !b.deps.Verdict().AnyStale() {
			b.deps.Log.Error("cannot count the callers owed a call for the board", "error", err)
		}
		return
	}
	b.owed.Store(&owedCounts{bySite: bySite, readAt: b.deps.Now()})
	b.liveLoop.Changed.Raise()
}

// awaitOwed gives a fresh count a moment to arrive.
func (b *Board) awaitOwed(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, owedPatience+b.deps.Grace)
	defer cancel()
	_ = b.owedLoop.Await(ctx) // A count that comes late goes out over the socket.
}

// owedText is empty when the count is not known.
func (s siteState) owedText() string {
	if !s.owedKnown || s.owed == 0 && s.neverHeard() {
		return ""
	}
	return templates.Count(s.owed)
}
