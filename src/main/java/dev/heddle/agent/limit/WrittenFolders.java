package dev.heddle.agent.limit;

import java.nio.file.Path;
import java.util.List;

/**
 * Where a container or a fetcher writes.
 *
 * @param own its files and folders
 * @param shared the folders that others write to as well; the first stands for them all
 * @param exempt those that count towards no limit, but for which it is stopped if they fill a disk
 */
public record WrittenFolders(List<Path> own, List<Path> shared, List<Path> exempt) {
    WrittenFolders without(List<Disk> disks) {
        return new WrittenFolders(without(disks, own), without(disks, shared), without(disks, exempt));
    }

    private static List<Path> without(List<Disk> disks, List<Path> folders) {
        return folders.stream()
                .filter(folder -> disks.stream().noneMatch(disk -> folder.startsWith(disk.folder())))
                .toList();
    }
}
