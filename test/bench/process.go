package main

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

// usage is what a running process has used so far.
type usage struct {
	resident, anonymous mebibytes
	cpu                 time.Duration
	descriptors         int
}

func usageOf(pid int) (usage, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return usage{}, err
	}
	status, statusErr := process.NewStatus()
	descriptors, fdErr := process.FileDescriptorsLen()
	threads, err := procfs.AllThreads(pid)
	u := usage{resident: mebibytes(status.VmRSS) / (1 << 20), anonymous: mebibytes(status.RssAnon) / (1 << 20), descriptors: descriptors}
	for _, thread := range threads {
		// The scheduler's own count is in nanoseconds, where /proc/PID/stat has hundredths of a second.
		stat, statErr := thread.Schedstat()
		u.cpu, err = u.cpu+time.Duration(stat.RunningNanoseconds), errors.Join(err, statErr)
	}
	return u, errors.Join(statusErr, fdErr, err)
}

// whole times a process from its start to its end, with its output thrown away.
func whole(cmd *exec.Cmd, exitCodes ...int) (time.Duration, error) {
	var complaint strings.Builder
	cmd.Stderr = &complaint
	took, err := timed(cmd.Run)
	if err != nil && !slices.Contains(exitCodes, cmd.ProcessState.ExitCode()) {
		return 0, fmt.Errorf("%s: %w: %.500s", cmd, err, complaint.String())
	}
	return took, nil
}
