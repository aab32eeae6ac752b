package engine

import (
	"context"
	"slices"
	"time"

	"hostfit.dev/hostfit/tuning/state"
)

// AwaitDevices waits until the disks and NICs that were tuned before the last reboot are there again, or the context ends.
// It returns those that are still missing. Drivers find devices in the background, so early in a boot some are not there yet.
func AwaitDevices(ctx context.Context, store *state.Store) []string {
	const interval = 100 * time.Millisecond
	journal, err := openJournal(store)
	if err != nil || journal.Boot == store.BootID() {
		return nil // What is wrong with the journal shows when the engine opens it.
	}
	var missing []string
	for _, rec := range journal.Records {
		if path := rec.DevicePath(); path != "" && rec.Profile != "" {
			missing = append(missing, path)
		}
	}
	slices.Sort(missing)
	missing = slices.Compact(missing)
	for {
		if missing = slices.DeleteFunc(missing, store.Root().Exists); len(missing) == 0 {
			return nil
		}
		select {
		case <-ctx.Done():
			return missing
		case <-time.After(interval):
		}
	}
}
