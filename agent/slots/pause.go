package slots

import (
	"math/rand/v2"
	"time"
)

const (
	// shortestTurn is about how long a slot is held when there is no soak.
	shortestTurn = 250 * time.Millisecond
	// The pause between looks at a pool that is late doubles from the first to the last.
	firstNudge, lastNudge = 100 * time.Millisecond, 30 * time.Second
	// firstGlance is the first pause while a change is unproven. Each one after it is four times as long.
	firstGlance = 2 * time.Second
)

// Pause says how long a node that got no slot should wait before it looks again, after so many looks.
//
// Waiting nodes watch nothing, so a slot that changes hands wakes nobody.
// Instead each sleeps for a random part of the time that the queue needs. The
// fleet then looks a few times per freed slot, however long the queue is, and
// the requests of a rollout grow in step with the nodes.
func (b *Board) Pause(r Request, looks int) time.Duration {
	waiting := 0
	for _, change := range r.Changes {
		waiting = max(waiting, b.Standing(change).waiting())
	}
	limit, turn := b.limit(r), max(r.Soak, shortestTurn)
	looks = min(looks, 12)

	spread := turn/4 + turn*time.Duration(min(max(waiting-limit, 0), 10_000))/time.Duration(2*limit)
	pause := min(b.untilFree(limit), turn) + rand.N(max(spread, min(firstNudge<<looks, lastNudge)))
	if waiting == 0 {
		// The first node may fail at once, and then another should not be long in trying.
		glance := firstGlance << (2 * looks)
		pause = min(pause, glance/2+rand.N(glance/2))
	}
	return pause
}

// untilFree is the time until the first of the usable slots ends its soak.
func (b *Board) untilFree(limit int) time.Duration {
	var soonest time.Duration
	for i := range limit {
		s := b.at(i)
		if s.holder() == "" {
			return 0
		}
		if left := s.expires().Sub(b.now) - overtime; i == 0 || left < soonest {
			soonest = left
		}
	}
	return max(soonest, 0)
}
