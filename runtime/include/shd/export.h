#ifndef SHD_EXPORT_H
#define SHD_EXPORT_H

/* Marks what the shared library exports. */
#define SHD_API __attribute__((visibility("default")))

#endif
