package hostpaths

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"syscall"
)

// ErrNotLive is the answer to every query of a root that is not the running kernel's.
var ErrNotLive = errors.New("the host root is not the running kernel's")

// answers are the results of the queries made while a snapshot was taken.
type answers struct {
	mu    sync.Mutex
	given map[string]answer
}

type answer struct {
	Value json.RawMessage `json:"value,omitempty"`
	Error string          `json:"error,omitempty"`
	Errno syscall.Errno   `json:"errno,omitempty"`
}

// Ask makes a query: it gets something from the kernel that is not in a file. It calls ask on a live root alone. A snapshot keeps the answer as JSON under the
// question, which must therefore name all that the answer depends on, as "ethtool/rings/eth0" does.
func Ask[T any](r *Root, question string, ask func() (T, error)) (T, error) {
	var value T
	if r.live {
		value, err := track(r.reads, ask)
		if r.answers != nil {
			r.answers.keep(question, value, err)
		}
		return value, err
	}
	if r.answers == nil {
		return value, ErrNotLive
	}
	r.answers.mu.Lock()
	kept, ok := r.answers.given[question]
	r.answers.mu.Unlock()
	switch {
	case !ok:
		return value, ErrNotLive
	case kept.Error == ErrNoSystemd.Error():
		return value, ErrNoSystemd
	case kept.Error != "":
		return value, replayedError{kept.Error, kept.Errno}
	}
	if err := json.Unmarshal(kept.Value, &value); err != nil {
		return value, fmt.Errorf("%s: answer to %q: %w", ManifestName, question, err)
	}
	return value, nil
}

func (a *answers) keep(question string, value any, err error) {
	var kept answer
	if err == nil {
		kept.Value, err = json.Marshal(value)
	}
	if err != nil {
		kept.Error = err.Error()
		kept.Errno, _ = errors.AsType[syscall.Errno](err)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.given[question] = kept
}

// replayedError has the words and the error number of an error in a snapshot.
type replayedError struct {
	text  string
	errno syscall.Errno
}

func (e replayedError) Error() string { return e.text }
func (e replayedError) Unwrap() error { return e.errno }
