package hostpaths

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"syscall"
)

const (
	// ManifestName is the file at the top of a snapshot that holds what a tree of files cannot.
	ManifestName = "hostfit-snapshot.json"

	snapshotVersion = 1
)

type manifest struct {
	Version int `json:"version"`
	// Faults are the files and folders that exist and gave no text.
	Faults  map[string]fault  `json:"faults,omitempty"`
	Answers map[string]answer `json:"answers,omitempty"`
}

type fault struct {
	Errno syscall.Errno `json:"errno"`
	Mode  fs.FileMode   `json:"mode"`
}

func (r *Root) loadManifest() error {
	data, err := r.ReadFile(ManifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var m manifest
	// A newer format may not fit these types, and its version is the better message.
	switch err := json.Unmarshal(data, &m); {
	case m.Version > snapshotVersion:
		return fmt.Errorf("the snapshot has format %d and this hostfit reads up to %d: use a newer hostfit", m.Version, snapshotVersion)
	case err != nil:
		return fmt.Errorf("%s: %w", ManifestName, err)
	case m.Version < 1:
		return fmt.Errorf("%s has no format version", ManifestName)
	}
	r.answers = &answers{given: m.Answers}
	files, ok := r.tree.(memory)
	if !ok {
		return nil
	}
	for name, f := range m.Faults {
		if !filepath.IsLocal(name) || len(name) > maxNameBytes {
			return fmt.Errorf("%s: %q %w", ManifestName, name, errOutside)
		}
		if err := files.put(path.Clean(name), &node{mode: f.Mode &^ fs.ModeSymlink, fault: f.Errno}); err != nil {
			return fmt.Errorf("%s: %w", ManifestName, err)
		}
	}
	return nil
}
