package guest

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed image.sh
var recipe string

// systemImage returns the cached folder that holds the guest's disk, kernel and initrd.
// The folder is named after the recipe, so an edit to the recipe builds a new one.
func systemImage(ctx context.Context) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	cache = filepath.Join(cache, "hostfit")
	sum := sha256.Sum256([]byte(recipe))
	dir := filepath.Join(cache, fmt.Sprintf("guest-%x", sum[:6]))
	if exists(dir) {
		return dir, nil
	}

	if err := os.MkdirAll(cache, 0o755); err != nil {
		return "", err
	}
	work, err := os.MkdirTemp(cache, "guest-unfinished-")
	if err != nil {
		return "", err
	}
	// An interrupted build can leave the machine's /dev and /sys mounted in its tree, so that tree is not removed here.
	if err := run(exec.CommandContext(ctx, "sh", "-c", recipe, "image.sh", work)); err != nil {
		return "", fmt.Errorf("building the guest's image in %s: %w", work, err)
	}
	if err := os.Rename(work, dir); err != nil && !exists(dir) {
		return "", err
	}
	return dir, os.RemoveAll(work)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// run runs a program on this machine and puts its output into the error.
func run(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd.Args[0], err, strings.TrimSpace(string(out)))
	}
	return nil
}
