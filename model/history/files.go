package history

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"syscall"
)

// errDamaged is about a file that cannot be used as it is. A writer moves such a file aside and starts a new one.
var errDamaged = errors.New("damaged")

// openRegular opens a file for reading. Unlike os.Open, it cannot hang on a FIFO that has taken the file's place.
func openRegular(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is %w: it is not a regular file", path, errDamaged)
	}
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
}

func readRegular(path string) ([]byte, error) {
	file, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var content bytes.Buffer
	if info, err := file.Stat(); err == nil {
		content.Grow(int(info.Size()) + bytes.MinRead)
	}
	_, err = content.ReadFrom(file)
	return content.Bytes(), err
}

// setAside keeps a damaged file under another name, for a person to look at.
func setAside(path string) error { return os.Rename(path, path+damagedSuffix) }
