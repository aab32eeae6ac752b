package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"hostfit.dev/hostfit/hostpaths/madeup"
)

// inspect times one look at the large host by each program, as a whole process.
func (b *bench) inspect(ctx context.Context) error {
	root, err := b.host("large", madeup.Large())
	if err != nil {
		return err
	}
	programs := map[string]func() *exec.Cmd{
		"hostfit": func() *exec.Cmd { return exec.CommandContext(ctx, b.hostfit, "inspect", "--root", root) },
	}
	if _, err := exec.LookPath("lstopo-no-graphics"); err == nil {
		programs["lstopo"] = func() *exec.Cmd { return exec.CommandContext(ctx, "lstopo-no-graphics", "--input", root) }
	}
	if b.nfd != "" && os.Geteuid() == 0 {
		// NFD's root is fixed when it is linked, so it runs inside the tree.
		program, err := os.ReadFile(filepath.Join(b.nfd, "nfd-worker"))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(root, "nfd-worker"), program, 0o700); err != nil {
			return err
		}
		programs["NFD"] = func() *exec.Cmd {
			cmd := exec.CommandContext(ctx, "/nfd-worker", "-oneshot", "-no-publish")
			cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{"NODE_NAME=large"}, &syscall.SysProcAttr{Chroot: root}
			return cmd
		}
	}

	// The programs take turns, so that a busy moment costs each the same.
	times := map[string][]time.Duration{"lstopo": {0}, "NFD": {0}}
	for sample := range b.samples + 1 {
		for name, command := range programs {
			took, err := whole(command())
			if err != nil {
				return err
			}
			if times[name] = append(times[name], took); sample == 0 {
				times[name] = nil
			}
		}
	}
	comparisons()
	faster("`inspect` of the large host", middle(times["hostfit"]), "`lstopo`", middle(times["lstopo"]), "2x")
	faster("`inspect` of the large host", middle(times["hostfit"]), "NFD's worker", middle(times["NFD"]), "3x")
	return nil
}
