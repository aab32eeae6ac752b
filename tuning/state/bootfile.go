package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"hostfit.dev/hostfit/hostpaths"
)

// ErrNewerBootFile means that a later hostfit wrote a [BootFile] in this boot.
var ErrNewerBootFile = errors.New("it was written by a newer hostfit")

// BootFile is a file in the state folder for what holds until the host reboots. It has one writer, the agent, and is
// no part of a [Store]: it needs no lock, and reverting the tuning leaves it.
type BootFile struct {
	// name is "" for a snapshot, which has no such file.
	name    string
	version int
	bootID  string
}

type bootEnvelope struct {
	Version int             `json:"version"`
	BootID  string          `json:"bootID"`
	Data    json.RawMessage `json:"data"`
}

// NewBootFile names a file and the version of its format. An empty dir means the default.
func NewBootFile(root *hostpaths.Root, dir, name string, version int) *BootFile {
	if root.Archived() {
		return &BootFile{}
	}
	if dir == "" {
		dir = root.Path(withinRoot(root, DefaultDir))
	}
	bootID, _ := root.Read("proc/sys/kernel/random/boot_id") // Every running kernel has it.
	return &BootFile{name: filepath.Join(dir, name), version: version, bootID: bootID}
}

// Load decodes the file into value. It leaves value alone if there is no file of this boot.
func (f *BootFile) Load(value any) error {
	content, err := os.ReadFile(f.name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var stored bootEnvelope
	if err == nil {
		err = json.Unmarshal(content, &stored)
	}
	switch {
	case err != nil:
	case stored.BootID != f.bootID:
		return nil
	case stored.Version > f.version:
		err = ErrNewerBootFile
	default:
		err = json.Unmarshal(stored.Data, value)
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", f.name, err)
	}
	return nil
}

// Save replaces the file's data, which is JSON.
func (f *BootFile) Save(data []byte) error {
	if f.name == "" {
		return hostpaths.ErrSnapshot
	}
	err := os.MkdirAll(filepath.Dir(f.name), 0o700)
	if err == nil {
		err = replaceFile(f.name, bootEnvelope{f.version, f.bootID, data})
	}
	if err != nil {
		return fmt.Errorf("saving %s: %w", f.name, err)
	}
	return nil
}

// Remove removes the file if there is one, and then the folder too if that is empty and no mount point.
func (f *BootFile) Remove() error {
	// On a read-only filesystem, removing fails even where there is nothing.
	if _, err := os.Lstat(f.name); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	err := os.Remove(f.name)
	_ = syscall.Rmdir(filepath.Dir(f.name))
	return err
}
