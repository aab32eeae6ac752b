package guest

import (
	"context"
	_ "embed"
	"fmt"
	"os/exec"
)

//go:embed container.sh
var containerRecipe string

// BuildContainer builds the Dockerfile of a checkout for an architecture such as "amd64", and writes the image
// under the given name to an archive that [Guest.ImportImage] loads. It needs no registry and no daemon.
func BuildContainer(ctx context.Context, checkout, architecture, name, archive string) error {
	cmd := exec.CommandContext(ctx, "sh", "-c", containerRecipe, "container.sh", architecture, name, archive)
	cmd.Dir = checkout
	if err := run(cmd); err != nil {
		return fmt.Errorf("building the container image: %w", err)
	}
	return nil
}
