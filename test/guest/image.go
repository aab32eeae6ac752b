package guest

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os/exec"

	"hostfit.dev/hostfit/test/tools"
)

var (
	//go:embed image.sh
	systemRecipe string
	//go:embed container.sh
	containerRecipe string
)

// systemImage returns the cached folder that holds the guest's disk, kernel and initrd.
// The folder is named after the recipe, so an edit to the recipe builds a new one.
func systemImage(ctx context.Context) (string, error) {
	return tools.Cached(fmt.Sprintf("guest-%.6x", sha256.Sum256([]byte(systemRecipe))), func(dir string) error {
		// In a mount namespace of its own, an interrupted build cannot leave /dev and /sys mounted in the cache.
		_, err := tools.Output(exec.CommandContext(ctx, "unshare", "--mount", "sh", "-c", systemRecipe, "image.sh", dir))
		return err
	})
}

// BuildContainer builds the checkout's Dockerfile for an architecture such as "amd64", and writes the image under the
// given name to an archive that [Guest.ImportImage] loads. It needs no registry and no daemon.
func BuildContainer(ctx context.Context, architecture, name, archive string) (err error) {
	cmd := exec.CommandContext(ctx, "sh", "-c", containerRecipe, "container.sh", architecture, name, archive)
	if cmd.Dir, err = tools.InCheckout(ctx, "."); err == nil {
		_, err = tools.Output(cmd)
	}
	return err
}
