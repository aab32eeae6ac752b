// Command tripwire runs a program and kills it with SIGKILL at its Nth change to a file in some folders:
//
//	tripwire N FOLDER:FOLDER PROGRAM ARGUMENT...
//
// It prints "killed", or else how many changes it saw. Run it on one CPU with real-time priority, and the program
// gets no further than the system call that made the change. A timer would mostly hit the program's start-up.
package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

func main() {
	runtime.LockOSThread() // Only the first thread has the real-time priority.
	if len(os.Args) < 4 {
		log.Fatal("usage: tripwire N FOLDER:FOLDER PROGRAM ARGUMENT...")
	}
	limit, err := strconv.Atoi(os.Args[1])
	if err == nil {
		err = run(limit, filepath.SplitList(os.Args[2]), exec.Command(os.Args[3], os.Args[4:]...))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(limit int, folders []string, program *exec.Cmd) error {
	events, err := unix.InotifyInit1(unix.IN_CLOEXEC)
	if err != nil {
		return err
	}
	for _, folder := range folders {
		if _, err := unix.InotifyAddWatch(events, folder, unix.IN_CLOSE_WRITE|unix.IN_CREATE|unix.IN_MOVED_TO|unix.IN_DELETE); err != nil {
			return fmt.Errorf("watching %s: %w", folder, err)
		}
	}
	var ended int
	program.SysProcAttr = &syscall.SysProcAttr{PidFD: &ended}
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stderr, os.Stderr
	if err := program.Start(); err != nil {
		return err
	}

	buffer := make([]byte, 4096)
	for seen := 0; seen < limit; {
		ready := []unix.PollFd{{Fd: int32(events), Events: unix.POLLIN}, {Fd: int32(ended), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil {
			return err
		}
		if ready[0].Revents == 0 {
			fmt.Println(seen)
			return program.Wait()
		}
		n, err := unix.Read(events, buffer)
		if err != nil {
			return err
		}
		seen += count(buffer[:n])
	}
	if err := program.Process.Kill(); err != nil {
		return err
	}
	_ = program.Wait() // Its error is the signal.
	fmt.Println("killed")
	return nil
}

// count counts inotify events. The header of each ends with the length of the name that follows it.
func count(events []byte) (n int) {
	for ; len(events) > 0; n++ {
		name := binary.NativeEndian.Uint32(events[unix.SizeofInotifyEvent-4:])
		events = events[unix.SizeofInotifyEvent+name:]
	}
	return n
}
