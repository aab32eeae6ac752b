package feature

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

// A writer is taken to have finished after a quiet moment. One that never pauses is read all the same.
const quiet, patience = 50 * time.Millisecond, time.Second

// Watch calls changed, until the context ends, when a file has been written or
// one of its lines has lapsed. The folder need not exist yet.
func (f *Folder) Watch(ctx context.Context, changed func()) error {
	f.alarm = time.AfterFunc(math.MaxInt64, changed)
	context.AfterFunc(ctx, func() { f.alarm.Stop() })
	if f.root.Archived() {
		return nil
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("watch features.d: %w", err)
	}
	folder, err := f.arm(watcher)
	go f.follow(ctx, watcher, folder, changed)
	return err
}

// arm watches the folder and those above it, as far as they exist. It gives the path under which events name the folder.
func (f *Folder) arm(watcher *fsnotify.Watcher) (folder string, err error) {
	dir := "."
	for element := range strings.SplitSeq(FolderPath, "/") {
		if dir, err = f.root.Resolve(path.Join(dir, element)); err == nil {
			err = watcher.Add(f.root.Path(dir))
		}
		if errors.Is(err, fs.ErrNotExist) {
			return "", nil
		} else if err != nil {
			return "", fmt.Errorf("watch features.d: %w", err)
		}
	}
	return f.root.Path(dir), nil
}

func (f *Folder) follow(ctx context.Context, watcher *fsnotify.Watcher, folder string, changed func()) {
	defer watcher.Close()
	var settled, overdue <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-watcher.Events:
			if filepath.Dir(event.Name) != folder && !slices.Contains(strings.Split(FolderPath, "/"), filepath.Base(event.Name)) {
				continue
			}
			if settled = time.After(quiet); !f.unsettled.Swap(true) {
				overdue = time.After(patience)
			}
			continue
		case <-watcher.Errors: // Events were lost, so anything may have changed.
		case <-settled:
		case <-overdue:
		}
		settled, overdue = nil, nil
		folder, _ = f.arm(watcher) // Without a watch, each pass still reads the folder.
		f.unsettled.Store(false)
		changed()
	}
}
