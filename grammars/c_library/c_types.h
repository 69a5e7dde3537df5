/* Stands in for the C library on a machine with no headers for it: the types and constants without which libc++ does
   not compile. Calls to the functions that it lacks are matched by name. The other files here all include it. */
#pragma once
#include <stddef.h>

#define _LIBCPP_PROVIDES_DEFAULT_RUNE_TABLE

typedef struct _IO_FILE FILE;
typedef struct { long position; } fpos_t;
typedef struct { int state; } mbstate_t;
typedef struct { int quot, rem; } div_t;
typedef struct { long quot, rem; } ldiv_t;
typedef struct { long long quot, rem; } lldiv_t;
typedef struct __locale* locale_t;
typedef __WINT_TYPE__ wint_t;
typedef long time_t, clock_t, off_t, ssize_t;
typedef int pid_t, wctype_t, wctrans_t;
struct tm { int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst; };
struct timespec { time_t tv_sec; long tv_nsec; };

typedef unsigned long pthread_t;
typedef int pthread_key_t, pthread_once_t;
typedef struct { int state; } pthread_mutex_t;
typedef struct { int state; } pthread_cond_t;
#define PTHREAD_MUTEX_INITIALIZER {0}
#define PTHREAD_COND_INITIALIZER {0}
#define PTHREAD_ONCE_INIT 0

#define EOF (-1)
#define WEOF (0xffffffffu)
enum { LC_CTYPE_MASK = 1, LC_NUMERIC_MASK = 2, LC_TIME_MASK = 4, LC_COLLATE_MASK = 8, LC_MONETARY_MASK = 16,
       LC_MESSAGES_MASK = 32 };

#ifdef _WIN32
typedef struct __locale* _locale_t;
struct lconv { char* decimal_point; };
enum { LC_ALL, LC_COLLATE, LC_CTYPE, LC_MONETARY, LC_NUMERIC, LC_TIME };
#endif

/* libc++ overloads these. */
int isalnum(int), isalpha(int), isblank(int), iscntrl(int), isdigit(int), isgraph(int), islower(int), isprint(int),
    ispunct(int), isspace(int), isupper(int), isxdigit(int), tolower(int), toupper(int), remove(const char*);
